"""Threads for requests. Django starts one for each, which then has to build its own database wrapper."""

from collections import deque
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager

from asgiref.sync import ThreadSensitiveContext

MOST_IDLE = 8

_idle: deque[ThreadPoolExecutor] = deque()


@asynccontextmanager
async def own_thread() -> AsyncIterator[None]:
    """The block's synchronous code runs on a thread that no other request is using."""
    thread = _idle.pop() if _idle else ThreadPoolExecutor(1, thread_name_prefix="request")
    try:
        async with ThreadSensitiveContext(executor=thread):
            yield
    finally:
        # The thread does this itself, since a view whose client has left may still be running on it.
        thread.submit(_rest, thread)


def _rest(thread: ThreadPoolExecutor) -> None:
    if len(_idle) < MOST_IDLE:
        _idle.append(thread)
    else:
        thread.shutdown(wait=False)
