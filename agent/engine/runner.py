"""Runs turns on pool threads, renews their leases, and passes on cancellations from other processes."""

import logging
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from functools import cache
from uuid import UUID

from django.db import DatabaseError, InterfaceError, connection
from django.utils import timezone

from agent.engine import broadcast, loop
from agent.models import Turn
from agent.turn_state.live import LiveTurn, running_here
from agent.turn_state.running_turn import RunningTurn
from kairo_core.db.connections import release_connection

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=30)
RENEW_SECONDS = 10.0
POLL_SECONDS = 0.25
# A turn's thread mostly waits for a model, so there can be many.
MOST_AT_ONCE = 512

_pool = ThreadPoolExecutor(MOST_AT_ONCE, thread_name_prefix="turn")
_lock = threading.Lock()
_has_turns = threading.Event()


def submit(running: RunningTurn) -> None:
    with _lock:
        running_here[running.turn.uid] = running.live
        _has_turns.set()
        _start_keeper()
    _pool.submit(_run, running)
    broadcast.follow(running.live)


def live_turn(uid: UUID) -> LiveTurn | None:
    """The turn, if this process is running it."""
    return running_here.get(uid)


def interrupt_all(seconds: float = 10.0) -> None:
    """Fails every turn of this process, keeping its partial text, and waits for that to be stored."""
    deadline, turns = time.monotonic() + seconds, list(running_here.values())
    for live in turns:
        live.interrupted = True
        live.cancellation.cancel()
    for live in turns:
        live.ended.wait(max(deadline - time.monotonic(), 0))


def _run(running: RunningTurn) -> None:
    turn = running.turn
    try:
        turn = loop.run(running)
    except Exception as error:
        # Even discarding failed. Listeners must not wait for ever, and the sweep will end the row.
        logger.error("Turn %s could not be ended: %s", turn.uid, type(error).__name__)
        turn.status, turn.error = Turn.Status.FAILED, f"Kairo met a fault ({type(error).__name__})."
    finally:
        release_connection()
        with _lock:
            del running_here[turn.uid]
        running.live.end(turn)


@cache
def _start_keeper() -> None:
    threading.Thread(target=_keep, name="turn-keeper", daemon=True).start()


def _keep() -> None:
    while _has_turns.wait():
        renewed = time.monotonic()
        while turns := _after_a_pause():
            try:
                renewed = _tend(turns, renewed)
            except (DatabaseError, InterfaceError) as error:
                logger.warning("The leases of running turns were not renewed: %s", type(error).__name__)
                connection.close()
        connection.close()


def _after_a_pause() -> dict[int, LiveTurn]:
    time.sleep(POLL_SECONDS)
    with _lock:
        if not running_here:
            _has_turns.clear()
        return {live.turn.pk: live for live in running_here.values()}


def _tend(turns: dict[int, LiveTurn], renewed: float) -> float:
    rows = Turn.objects.filter(pk__in=turns, status=Turn.Status.RUNNING)
    for pk in turns.keys() - set(rows.filter(cancel_requested=False).values_list("pk", flat=True)):
        turns[pk].cancellation.cancel()
    if time.monotonic() - renewed < RENEW_SECONDS:
        return renewed
    rows.update(lease_until=timezone.now() + LEASE)
    return time.monotonic()
