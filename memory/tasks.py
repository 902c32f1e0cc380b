from celery import shared_task

from kairo_core.process.workers import one_at_a_time
from memory.embedding import EmbedderUnavailable, embed_pending
from memory.recall.catalogue import catch_up


@shared_task
@one_at_a_time
def embed_backlog() -> bool:
    try:
        if embed_pending():
            return True
    except EmbedderUnavailable:
        return False  # The loader has logged why. The passages stay pending, and recall reports it.
    catch_up()
    return False
