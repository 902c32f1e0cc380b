"""Runs jobs one step at a time, and one job at a time, so that they hold one of the workers' threads at most."""

import logging
from collections import Counter
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from agent.llm.embedded.state import ModelUnavailable
from agent.llm.errors import Cancelled, ModelError
from agent.models import Job
from agent.models.personas import Reflection
from agent.services.jobs.allowance import busy_servers, server_of
from agent.services.jobs.kinds import HANDLERS
from agent.services.jobs.leases import held, lease, watched
from agent.services.jobs.queue import Status, unfinished
from agent.services.jobs.work import Capped, Progress, Work
from kairo_core.errors import KairoError

logger = logging.getLogger(__name__)

# The pauses double, and add up to about a day and a half.
MOST_ATTEMPTS = 12
FIRST_BACKOFF = timedelta(minutes=1)
# A user who has just sent a message is likely to send another.
GIVING_WAY = timedelta(minutes=5)
LOOKED_AT = 200


def due() -> QuerySet[Job]:
    """A running job is due again once its lease has run out."""
    if not settings.KAIRO_REFLECTION:
        return Job.objects.none()
    jobs = unfinished().filter(
        due_at__lte=timezone.now(), persona__owner__is_active=True, persona__transit_until=None
    )
    return jobs.exclude(persona__settings__reflection=Reflection.OFF)


def run_next() -> bool:
    """Runs one step of the first job whose model is free. Returns whether there was one."""
    waiting = list(
        due().select_related("persona__settings__connection").order_by("bulk", "due_at")[:LOOKED_AT]
    )
    busy = busy_servers() if waiting else set()
    job = next((job for job in waiting if server_of(job.persona) not in busy), None)
    if job is None or not lease(job, rivals=Job.objects.all()):
        return False
    run_step(Work(job))
    return True


def run_step(work: Work) -> None:
    """For a job whose lease is held. Whatever happens ends up in its row."""
    job = work.job
    try:
        if job.attempts > MOST_ATTEMPTS:
            raise KairoError(f"Its worker stopped {MOST_ATTEMPTS} times in the middle of it.")
        with watched(work):
            progress: Progress = import_string(HANDLERS[job.kind])(work)
    except Capped as capped:
        _put_back(job, capped.until, attempts=job.attempts - 1)
    except Cancelled:
        _put_back(job, timezone.now() + GIVING_WAY, attempts=job.attempts - 1)
    except Exception as error:
        # The boundary at which background work fails open: the row keeps the real error.
        logger.warning("Job %s (%s) failed: %s", job.uid, job.kind, type(error).__name__)
        _failed(job, error)
    else:
        outcome = dict(Counter(job.outcome) + Counter(progress.counts))
        if progress.more:
            _put_back(job, timezone.now(), outcome=outcome, attempts=0, error="")
        else:
            _end(job, Status.DONE, outcome=outcome, error="")


def may_pass(error: Exception) -> bool:
    """Whether the same work could succeed later. A request that was refused would be refused again."""
    if isinstance(error, ModelError):
        return error.retryable
    return isinstance(error, ModelUnavailable) or not isinstance(error, KairoError)


def _failed(job: Job, error: Exception) -> None:
    message = (str(error) if isinstance(error, KairoError) else f"{type(error).__name__}: {error}")[:2000]
    if isinstance(error, ModelError) and job.persona.off_record:
        message = error.summary  # The server's own words may echo the prompt.
    if may_pass(error) and job.attempts < MOST_ATTEMPTS:
        _put_back(job, timezone.now() + FIRST_BACKOFF * 2 ** (job.attempts - 1), error=message)
    else:
        _end(job, Status.FAILED, error=message)


def _put_back(job: Job, until: datetime, **columns: Any) -> None:
    held(job).update(status=Status.QUEUED, holder=None, due_at=until, **columns)


def _end(job: Job, status: Job.Status, **columns: Any) -> None:
    held(job).update(status=status, holder=None, ended_at=timezone.now(), **columns)
