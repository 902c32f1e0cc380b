"""A turn as server-sent events."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any

from channels.db import database_sync_to_async
from django.http import StreamingHttpResponse
from rest_framework.renderers import JSONRenderer

from agent.engine import runner
from agent.engine.actions import await_turn, readable
from agent.interfaces.api.serializers import shown_turn
from agent.models import Turn
from agent.turn_state.live import LiveEvent, LiveTurn
from kairo_core.db.connections import release_connection

# Proxies close a response that stays silent, and a model can take minutes to load.
KEEP_ALIVE_SECONDS = 15
WAITING = ": waiting\n\n"


class EventStreamRenderer(JSONRenderer):
    """Lets a client ask for a stream. A refusal comes before any stream does, and is still JSON."""

    media_type = "text/event-stream"
    format = "sse"

    def render(
        self, data: Any, accepted_media_type: str | None = None, renderer_context: Any = None
    ) -> bytes:
        renderer_context["response"]["Content-Type"] = JSONRenderer.media_type
        return bytes(super().render(data))


# The schema of a stream describes each of its events.
EVENT = {
    "type": "object",
    "required": ["data"],
    "properties": {name: {"type": "string"} for name in ("id", "event", "data")},
}


def event_stream(started: LiveTurn | Turn, after: int = 0) -> StreamingHttpResponse:
    """The events that are numbered above `after`, and always `ended`."""
    return stream_response(_frames(started, after))


def stream_response(frames: AsyncIterator[str]) -> StreamingHttpResponse:
    release_connection()
    headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
    return StreamingHttpResponse(frames, content_type="text/event-stream; charset=utf-8", headers=headers)


async def live_events(live: LiveTurn) -> AsyncIterator[LiveEvent | None]:
    """Every event up to `ended`, and `None` whenever it has been quiet for a while."""
    loop, queue = asyncio.get_running_loop(), asyncio.Queue[LiveEvent]()

    def pass_on(event: LiveEvent) -> None:
        with suppress(RuntimeError):  # The loop has closed.
            loop.call_soon_threadsafe(queue.put_nowait, event)

    live.listen(pass_on)
    event = None
    while event is None or event.kind != "ended":
        try:
            async with asyncio.timeout(KEEP_ALIVE_SECONDS):
                event = await queue.get()
        except TimeoutError:
            event = None
        yield event


async def _frames(started: LiveTurn | Turn, after: int) -> AsyncIterator[str]:
    live = started if isinstance(started, LiveTurn) else runner.live_turn(started.uid)
    number = after + 1
    if live:
        async for event in live_events(live):
            number = event.number if event else number
            if event is None:
                yield WAITING
            elif event.kind != "ended" and number > after:
                yield _frame(number, event.kind, event.data)
    elif isinstance(started, Turn):
        # It has ended, or another process has it, whose events do not come here. If that process has died,
        # the sweep ends the turn: a GET may not.
        read = database_sync_to_async(readable(Turn.objects.filter(pk=started.pk)).get)
        while (started := await read()).is_running:
            yield WAITING
            await asyncio.sleep(runner.POLL_SECONDS)
    ended = database_sync_to_async(lambda: shown_turn(await_turn(live or started)))
    yield _frame(number, "ended", await ended())


def _frame(number: int, kind: str, data: Any) -> str:
    return f"id: {number}\nevent: {kind}\ndata: {json.dumps(data)}\n\n"
