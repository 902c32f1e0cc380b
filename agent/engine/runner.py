"""Runs turns on pool threads, renews their leases, and passes on cancellations from other processes."""

import logging
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from uuid import UUID

from agent.engine import broadcast, loop
from agent.models import Turn
from agent.turn_state.live import LiveTurn, running_here
from agent.turn_state.running_turn import RunningTurn
from kairo_core.db import leases
from kairo_core.db.connections import release_connection

logger = logging.getLogger(__name__)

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
        leases.keep(_after_a_pause, _pass_on_cancellations)


def _after_a_pause() -> leases.Lease | None:
    time.sleep(POLL_SECONDS)
    with _lock:
        if not (keys := [live.turn.pk for live in running_here.values()]):
            _has_turns.clear()
            return None
    running = Turn.objects.filter(pk__in=keys, status=Turn.Status.RUNNING)
    return leases.Lease(running, "lease_until", leases.LEASE, keys)


def _pass_on_cancellations(lease: leases.Lease) -> None:
    stopped = set(lease.keys) - set(lease.rows.filter(cancel_requested=False).values_list("pk", flat=True))
    for live in list(running_here.values()):
        if live.turn.pk in stopped:
            live.cancellation.cancel()
