"""Who runs a job. A lease is renewed while the job runs, and given up as soon as a user needs the model."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from uuid import uuid4

from django.db import DatabaseError, InterfaceError, connection
from django.db.models import Exists, F, QuerySet
from django.utils import timezone

from agent.models import Job
from agent.models.personas import Reflection
from agent.services.jobs.allowance import busy_servers, server_of
from agent.services.jobs.queue import Status, unfinished
from agent.services.jobs.work import Work
from kairo_core.process.workers import worker_is_stopping

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=30)
RENEW_SECONDS = 10.0
POLL_SECONDS = 0.25


def lease(job: Job, rivals: QuerySet[Job]) -> bool:
    """Takes the job, unless it has changed since it was read, or one of its rivals is running."""
    now, holder = timezone.now(), uuid4()
    running = rivals.filter(ended_at=None, status=Status.RUNNING, due_at__gt=now)
    unchanged = unfinished().filter(~Exists(running), pk=job.pk, due_at=job.due_at)
    if not unchanged.update(
        status=Status.RUNNING, holder=holder, due_at=now + LEASE, attempts=F("attempts") + 1
    ):
        return False
    job.status, job.holder, job.attempts = Status.RUNNING, holder, job.attempts + 1
    return True


def held(job: Job) -> QuerySet[Job]:
    """The job's row, for as long as this run has the lease."""
    return Job.objects.filter(pk=job.pk, holder=job.holder)


@contextmanager
def watched(work: Work) -> Iterator[None]:
    ended = threading.Event()
    watcher = threading.Thread(
        target=_watch, args=(work, server_of(work.persona), ended), name="job-watcher", daemon=True
    )
    watcher.start()
    try:
        yield
    finally:
        ended.set()
        watcher.join()


def _watch(work: Work, server: str, ended: threading.Event) -> None:
    renewed = time.monotonic()
    while not ended.wait(POLL_SECONDS):
        try:
            if _must_stop(work, server):
                work.cancellation.cancel()
            if time.monotonic() - renewed >= RENEW_SECONDS:
                held(work.job).update(due_at=timezone.now() + LEASE)
                renewed = time.monotonic()
        except (DatabaseError, InterfaceError) as error:
            logger.warning("The lease of job %s was not renewed: %s", work.job.uid, type(error).__name__)
            connection.close()
    connection.close()


def _must_stop(work: Work, server: str) -> bool:
    wanted = held(work.job)
    if not work.by_hand:
        wanted = wanted.exclude(persona__settings__reflection=Reflection.OFF)
    return worker_is_stopping() or server in busy_servers() or not wanted.exists()
