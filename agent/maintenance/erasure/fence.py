"""Keeps a persona's turns and jobs from storing words that they read before an erasure took them."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from agent.engine.actions import cancel_turn
from agent.engine.endings import fail_running
from agent.maintenance.erasure.cached import drop_cached
from agent.models import Call, Job, Turn
from kairo_core.db.leases import claim
from kairo_core.errors import Conflict
from kairo_core.models import Head, Persona

PATIENCE_SECONDS = 5.0
POLL_SECONDS = 0.02


@contextmanager
def fenced(persona: Persona, first: Callable[[], None] = lambda: None) -> Iterator[None]:
    """No turn starts inside it, and none that started before it goes on. `Book.refuse_if_erased` holds that.

    `first` runs as soon as the fence is up, before the wait for the persona's work to stop.
    """
    if not (lease := claim(Head.objects.filter(pk=persona.pk), "fence", or_if=Q(fence=None))):
        raise Conflict("Another erasure is under way. Try again when it has ended.")
    try:
        with lease.kept():
            first()
            _stop_work(persona)
            drop_cached(persona)
            yield
    finally:
        held = lease.release(timezone.now())
    if not held and Head.objects.filter(pk=persona.pk).exists():
        raise Conflict("Another erasure took over before this one ended. Erase again, to be sure.")


def running_turns(persona: Persona) -> QuerySet[Turn]:
    return Turn.objects.filter(persona=persona, status=Turn.Status.RUNNING)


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
