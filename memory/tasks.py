from celery import shared_task

from kairo_core.process.workers import one_at_a_time
from memory.backlog import work_off
from memory.embedding import EmbedderUnavailable
from memory.recall.catalogue import catch_up


@shared_task
@one_at_a_time
def embed_backlog() -> bool:
    try:
        if work_off():
            return True
    except EmbedderUnavailable:
        return False  # The loader has logged why. The passages stay pending, and recall reports it.
    catch_up()
    return False
