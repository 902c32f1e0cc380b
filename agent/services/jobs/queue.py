"""Queues, cancels and retries jobs."""

from collections.abc import Mapping
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from agent.models import Job
from agent.models.personas import Reflection
from agent.services.jobs.kinds import HANDLERS
from kairo_core.errors import Conflict
from kairo_core.models import Persona
from kairo_core.process.workers import wake

RUN = "agent.tasks.run_jobs"

Status = Job.Status


def switched_off(persona: Persona) -> str:
    """Why the persona does no background work. Empty if it does."""
    if not settings.KAIRO_REFLECTION:
        return "Background model work is off for this installation, by KAIRO_REFLECTION."
    if persona.settings.reflection == Reflection.OFF:
        return "Background model work is off for this persona, by its setting `reflection`."
    return ""


def queue_job(
    persona: Persona, kind: str, *, key: str, arguments: Mapping[str, Any] | None = None, bulk: bool = False
) -> Job | None:
    """The job of this kind and key, new or not. None if background work is off. Safe inside a transaction."""
    if switched_off(persona):
        return None
    return request_job(persona, kind, key=key, arguments=arguments, bulk=bulk)


def request_job(
    persona: Persona, kind: str, *, key: str, arguments: Mapping[str, Any] | None = None, bulk: bool = False
) -> Job:
    """`queue_job` for someone who asked, and must be told if background work is off."""
    if kind not in HANDLERS:
        raise LookupError(f"No handler does jobs of the kind {kind!r}.")
    if reason := switched_off(persona):
        raise Conflict(reason)
    job, added = Job.objects.get_or_create(
        persona=persona, kind=kind, key=key, defaults={"arguments": dict(arguments or {}), "bulk": bulk}
    )
    if added:
        _wake()
    return job


def unfinished() -> QuerySet[Job]:
    return Job.objects.filter(ended_at=None)


def cancel_jobs(jobs: QuerySet[Job]) -> int:
    """Returns how many. What they have written stays. A failed one counts, as planning may take it up again."""
    chosen = Job.objects.filter(pk__in=jobs.values("pk")).exclude(status__in=(Status.DONE, Status.CANCELLED))
    return chosen.update(status=Status.CANCELLED, holder=None, ended_at=timezone.now())


def retry_jobs(jobs: QuerySet[Job]) -> int:
    """Gives a fresh start to those that are neither running nor done, and returns how many."""
    chosen = Job.objects.filter(pk__in=jobs.values("pk")).exclude(status__in=(Status.RUNNING, Status.DONE))
    retried = chosen.update(status=Status.QUEUED, attempts=0, due_at=timezone.now(), ended_at=None)
    _wake()
    return retried


def repeat_job(job: Job) -> None:
    """For one that is done, and whose work has since been undone. Any other stays as it is."""
    done = Job.objects.filter(pk=job.pk, status=Status.DONE)
    if done.update(status=Status.QUEUED, attempts=0, due_at=timezone.now(), ended_at=None):
        _wake()


def _wake() -> None:
    transaction.on_commit(lambda: wake(RUN))


def asked_now() -> str:
    return f"asked {timezone.now():%Y-%m-%d %H:%M:%S.%f}"
