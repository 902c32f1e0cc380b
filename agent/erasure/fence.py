"""Keeps a persona's turns and jobs from storing words that they read before an erasure took them."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta

from django.db import DatabaseError, connection
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from agent.erasure.cached import drop_cached
from agent.models import Call, Job, Turn
from agent.turns.actions import cancel_turn
from agent.turns.endings import fail_running
from kairo_core.errors import Conflict
from kairo_core.models import Head, Persona

# After a crash the fence comes down by itself.
LEASE = timedelta(seconds=30)
RENEW_SECONDS = 5.0
PATIENCE_SECONDS = 5.0
POLL_SECONDS = 0.02


@contextmanager
def fenced(persona: Persona) -> Iterator[None]:
    """No turn starts inside it, and none that started before it goes on. `Book.refuse_if_erased` holds that."""
    lease = _Lease(persona)
    keeper = threading.Thread(target=lease.keep, name="erasure-keeper", daemon=True)
    keeper.start()
    try:
        _stop_work(persona)
        drop_cached(persona)
        yield
    finally:
        lease.ending.set()
        keeper.join()
        held = lease.move_to(timezone.now())
    if not held and Head.objects.filter(pk=persona.pk).exists():
        raise Conflict("Another erasure took over before this one ended. Erase again, to be sure.")


def running_turns(persona: Persona) -> QuerySet[Turn]:
    return Turn.objects.filter(persona=persona, status=Turn.Status.RUNNING)


class _Lease:
    def __init__(self, persona: Persona) -> None:
        self._head = Head.objects.filter(pk=persona.pk)
        self.ending, self._until = threading.Event(), timezone.now() + LEASE
        if not self._head.filter(Q(fence=None) | Q(fence__lte=timezone.now())).update(fence=self._until):
            raise Conflict("Another erasure is under way. Try again when it has ended.")

    def move_to(self, moment: datetime) -> bool:
        if moved := self._head.filter(fence=self._until).update(fence=moment):
            self._until = moment
        return bool(moved)

    def keep(self) -> None:
        while not self.ending.wait(RENEW_SECONDS):
            with suppress(DatabaseError):
                self.move_to(timezone.now() + LEASE)
        connection.close()


def _stop_work(persona: Persona) -> None:
    """A turn keeps its partial answer if it stops in time, and the erasure then reads that too."""
    turns = running_turns(persona)
    for turn in turns.all():
        cancel_turn(turn)
    # A job that waits for its model is refused the reply. Any other may be storing one now.
    waiting = Call.objects.filter(job=OuterRef("pk"), result=None)
    jobs = Job.objects.filter(~Exists(waiting), persona=persona, status=Job.Status.RUNNING)
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline and (
        turns.filter(lease_until__gt=timezone.now()).exists()
        or jobs.filter(due_at__gt=timezone.now()).exists()
    ):
        time.sleep(POLL_SECONDS)
    fail_running(turns)
