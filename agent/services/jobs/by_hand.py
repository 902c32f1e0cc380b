"""Runs a job in this process, for an owner who waits for it. The switches and the cap are for unattended work."""

import time
from collections.abc import Callable, Mapping
from typing import Any

from agent.models import Job
from agent.services.jobs.allowance import busy_servers, server_of
from agent.services.jobs.queue import asked_now, cancel_jobs
from agent.services.jobs.work import Work
from agent.services.jobs.worker import lease, run_step
from kairo_core.db.leases import POLL_SECONDS
from kairo_core.errors import KairoError
from kairo_core.models import Persona


def run_by_hand(
    persona: Persona, kind: str, arguments: Mapping[str, Any], on_step: Callable[[Job], None]
) -> Job:
    """It still gives way to turns. It stops at the first failure, and leaves no job behind for a worker."""
    job = Job.objects.create(persona=persona, kind=kind, key=asked_now(), arguments=arguments, bulk=True)
    own = Job.objects.filter(persona=persona)
    try:
        while not (job.ended_at or job.error):
            if server_of(persona) not in busy_servers() and lease(job, rivals=own):
                run_step(Work(job, by_hand=True))
            else:
                time.sleep(POLL_SECONDS)
            job.refresh_from_db(fields=("status", "attempts", "error", "outcome", "due_at", "ended_at"))
            on_step(job)
    finally:
        cancel_jobs(own.filter(pk=job.pk))
    if job.status != Job.Status.DONE:
        raise KairoError(job.error or "The job was cancelled.")
    return job
