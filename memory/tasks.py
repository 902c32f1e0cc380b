from celery import shared_task

from kairo_core.waking import one_at_a_time
from memory.embedding import EmbedderUnavailable, embed_pending


@shared_task
@one_at_a_time
def embed_backlog() -> bool:
    try:
        return embed_pending() > 0
    except EmbedderUnavailable:
        return False  # The loader has logged why. The passages stay pending, and recall reports it.
