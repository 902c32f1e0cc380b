"""Celery tasks. A message only wakes a worker: the work is in the database, and a task may run twice."""

from celery import shared_task

from agent.background import planning, queue, running
from agent.doctor.checkups import keep_due_checkups
from agent.erasure import actions as erasure
from agent.erasure.deleting import discard_stranded, stranded
from agent.imports.actions import run_next_upload, sweep_imports
from agent.microcycle import ticking
from agent.models import Turn
from agent.outbox import draining, recovery
from agent.turns.endings import fail_expired
from kairo_core.models import Persona
from kairo_core.waking import one_at_a_time, wake
from memory.embedding import pending_count
from memory.records.writing import EMBED


@shared_task
@one_at_a_time
def drain_outbox() -> bool:
    return draining.drain() > 0


@shared_task
@one_at_a_time
def run_imports() -> bool:
    return run_next_upload()


@shared_task
@one_at_a_time
def run_jobs() -> bool:
    return running.run_next()


@shared_task
@one_at_a_time
def run_erasures() -> bool:
    return erasure.run_next() or discard_stranded()


@shared_task
def plan_days() -> None:
    planning.plan_days()


@shared_task
def tick() -> None:
    ticking.tick()


@shared_task
def reconcile() -> None:
    for persona in Persona.objects.all():
        recovery.reconcile(persona)


@shared_task
@one_at_a_time
def run_checkups() -> bool:
    keep_due_checkups()
    return False


@shared_task
def sweep() -> None:
    """Finds the work that a crash, a lost message or another process left behind."""
    fail_expired(Turn.objects.filter(persona__transit_until=None))
    recovery.probe()
    drain_outbox()
    sweep_imports()
    if erasure.due().exists() or stranded().exists():
        wake(erasure.RUN)
    if running.due().exists():
        wake(queue.RUN)
    if pending_count(Persona.objects.all()):
        wake(EMBED)
