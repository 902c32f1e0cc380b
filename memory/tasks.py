import threading

from celery import shared_task

from memory.embedding import EmbedderUnavailable, embed_pending

_working = threading.Lock()
_wanted = threading.Event()


@shared_task(ignore_result=True)
def embed_backlog() -> None:
    """Embeds until nothing is left. A call that finds another at work leaves it a note to look once more."""
    _wanted.set()
    while _wanted.is_set() and _working.acquire(blocking=False):
        try:
            _wanted.clear()
            if embed_pending() and not _stopping():
                _wanted.set()
        except EmbedderUnavailable:
            return  # The loader has logged why. The passages stay pending, and recall reports it.
        finally:
            _working.release()


def _stopping() -> bool:
    """A worker waits for its tasks before it exits, and a large backlog takes minutes."""
    from celery.worker import state

    # Each holds an exit status once it is set, and that may be 0.
    return any(flag is not None and flag is not False for flag in (state.should_stop, state.should_terminate))
