import asyncio
import threading

from asgiref.sync import sync_to_async

from kairo_site.threads import MOST_IDLE, own_thread
from tests.waiting import PATIENCE


async def threads_of_requests_at_once(count):
    together = threading.Barrier(count, timeout=PATIENCE)

    def view():
        together.wait()
        return threading.current_thread()

    async def request():
        async with own_thread():
            return await sync_to_async(view)()

    return set(await asyncio.gather(*(request() for _ in range(count))))


def test_requests_at_once_have_a_thread_each_and_later_ones_use_those_again():
    first = asyncio.run(threads_of_requests_at_once(2 * MOST_IDLE))
    assert len(first) == 2 * MOST_IDLE
    assert first & asyncio.run(threads_of_requests_at_once(2 * MOST_IDLE))
