"""Carries snapshots of running turns to the sockets of their sessions, in any web process."""

import asyncio
import logging
from collections.abc import Iterable
from contextlib import suppress
from typing import Any
from uuid import UUID

from channels.layers import get_channel_layer
from django.conf import settings
from django.core.cache import cache
from redis import RedisError

from agent.turn_state.live import LiveEvent, LiveTurn, running_here

logger = logging.getLogger(__name__)

# Channel layers drop what a slow reader has not taken, so tokens go out in batches.
INTERVAL_SECONDS = 0.06
# With many turns at once, each is drawn less often, so that drawing does not hold up the turns.
MOST_FRAMES_A_SECOND = 100
SNAPSHOT_SECONDS = 900

_loop: asyncio.AbstractEventLoop | None = None


def use_loop(loop: asyncio.AbstractEventLoop | None) -> None:
    """The server's loop. The in-memory layer wakes its readers only from there."""
    global _loop  # noqa: PLW0603
    _loop = loop


def group_of(session: UUID) -> str:
    return f"session.{session.hex}"


def latest_snapshot(turn: UUID) -> dict[str, Any] | None:
    """For a socket that joins in mid-answer, on another web process."""
    with suppress(RedisError):
        snapshot: dict[str, Any] | None = cache.get(f"turn:{turn}")
        return snapshot
    return None


def drop_snapshots(turns: Iterable[UUID]) -> None:
    cache.delete_many([f"turn:{turn}" for turn in turns])


def follow(live: LiveTurn) -> None:
    """Sends `turn.snapshot` messages to the session's group until the turn ends. Outside a server, nothing."""
    if (loop := _loop) is None:
        return
    changed = asyncio.Event()

    def wake(_event: LiveEvent) -> None:
        if not changed.is_set():
            with suppress(RuntimeError):  # The server has stopped.
                loop.call_soon_threadsafe(changed.set)

    live.listen(wake)
    asyncio.run_coroutine_threadsafe(_relay(live, changed), loop)


async def _relay(live: LiveTurn, changed: asyncio.Event) -> None:
    group, running = group_of(live.turn.session.uid), True
    await asyncio.sleep(INTERVAL_SECONDS)
    while running:
        await changed.wait()
        changed.clear()
        snapshot = live.snapshot()
        running = snapshot["status"] == "running"
        try:
            if settings.KAIRO_CLUSTER:
                await asyncio.to_thread(_keep, snapshot, running)
            await get_channel_layer().group_send(group, {"type": "turn.snapshot", "snapshot": snapshot})
        except (RedisError, OSError) as error:
            # The turn goes on, and a socket finds its end in the database.
            logger.warning("A turn's progress was not sent to its sockets: %s", type(error).__name__)
        crowding = len(running_here) / MOST_FRAMES_A_SECOND if snapshot["text"] else 0
        await asyncio.sleep(max(INTERVAL_SECONDS, crowding))


def _keep(snapshot: dict[str, Any], running: bool) -> None:
    if running:
        cache.set(f"turn:{snapshot['turn']}", snapshot, SNAPSHOT_SECONDS)
    else:
        cache.delete(f"turn:{snapshot['turn']}")
