"""Works out from rows which consolidation is due. It keeps no timetable, so missed days are caught up once."""

import logging
from datetime import datetime, time, tzinfo

from django.conf import settings
from django.core.cache import cache
from django.db.models import Q, QuerySet
from django.utils import timezone

from agent.models import Job
from agent.models.personas import Reflection
from agent.services.jobs.allowance import DAY
from agent.services.jobs.kinds import NARRATE, PROCESS, PROCESS_IMPORTED, SUMMARISE
from agent.services.jobs.queue import Status, queue_job, retry_jobs, unfinished
from kairo_core.dates.zones import zone_of
from kairo_core.models import Persona
from memory.consolidation import summaries
from memory.consolidation.backlog import IMPORTED, unprocessed, unread
from memory.consolidation.summaries import Span
from memory.models import Epoch, Kind, Memory

logger = logging.getLogger(__name__)

ENDED = (Status.DONE, Status.FAILED, Status.CANCELLED)


def plan_days() -> None:
    """Plans each persona's day, the first time that Kairo is running on that day in its owner's zone."""
    if not settings.KAIRO_REFLECTION:
        return
    personas = Persona.objects.exclude(settings__reflection=Reflection.OFF).filter(owner__is_active=True)
    days = {
        f"planned:{persona.uid}:{_midnight(zone_of(persona.owner)).date()}": persona
        for persona in personas.select_related("settings", "owner__account")
    }
    # The cache only saves queries: planning a day again queues nothing new.
    for day in days.keys() - cache.get_many(days).keys():
        try:
            plan_day(days[day])
        except Exception as error:
            # The boundary that keeps one persona's fault from the others. It is tried again at the next beat.
            logger.error("The day of persona %s was not planned: %s", days[day].uid, type(error).__name__)
        else:
            cache.set(day, True, 2 * DAY.total_seconds())


def plan_day(persona: Persona) -> None:
    midnight = _midnight(zone_of(persona.owner))
    if has_unread(persona, until=midnight):
        queue_processing(persona, f"day {midnight.date()}")
    _retry_failed(persona, before=midnight)
    plan_summaries(persona)
    for epoch in Epoch.objects.filter(persona=persona, ended_at__isnull=False):
        queue_epoch_summary(epoch)


def has_unread(persona: Persona, until: datetime) -> bool:
    waiting = ~IMPORTED & Q(persona=persona, stored_at__lte=until)
    return any(unread(kind).filter(waiting).exists() for kind in (Kind.RAW, Kind.EPISODE))


def queue_processing(persona: Persona, key: str) -> Job | None:
    """One job reads all that waits, so none is added beside an unfinished one."""
    return under_way(persona, PROCESS) or queue_job(persona, PROCESS, key=key)


def under_way(persona: Persona, kind: str) -> Job | None:
    return unfinished().filter(persona=persona, kind=kind).first()


def plan_summaries(persona: Persona) -> None:
    """Queues each due summary whose messages have been read, and whose lower summaries are written or have failed."""
    zone, jobs = zone_of(persona.owner), Job.objects.filter(persona=persona, kind=SUMMARISE)
    queued = dict(jobs.values_list("key", "status"))
    keys = {period: _key(str(period), Span(persona, period, zone)) for period in summaries.due(persona, zone)}
    due = [period for period, key in keys.items() if queued.get(key) not in ENDED]
    unread_messages = _still_to_read(persona)
    for period in due:
        if keys[period] in queued or any(period.holds(lower) for lower in due):
            continue
        if not unread_messages.filter(period.said_in(zone)).exists():
            queue_job(persona, SUMMARISE, key=keys[period], arguments=period.details, bulk=True)


def queue_epoch_summary(epoch: Epoch) -> None:
    span = Span.of_epoch(epoch, zone_of(epoch.persona.owner))
    if span.needs_a_summary():
        key = _key(f"epoch {epoch.number}", span)
        queue_job(epoch.persona, SUMMARISE, key=key, arguments={"epoch": str(epoch.uid)}, bulk=True)


def plan_closing(epoch: Epoch) -> None:
    """The model's part in closing an epoch. The summary and the narrative wait behind the messages still unread."""
    queue_processing(epoch.persona, f"epoch {epoch.number}")
    queue_epoch_summary(epoch)
    queue_job(epoch.persona, NARRATE, key=f"epoch {epoch.number}", arguments={"type": "identity"}, bulk=True)


def _retry_failed(persona: Persona, before: datetime) -> None:
    failed = Job.objects.filter(persona=persona, status=Status.FAILED, ended_at__lt=before)
    # The owner's agreement stands, and the messages that failed now wait behind the rest.
    retry_jobs(failed.filter(kind=PROCESS_IMPORTED))
    # One that was asked for is left alone, since it would replace whatever has been written meanwhile.
    scheduled = failed.filter(kind=SUMMARISE).exclude(arguments__has_key="again")
    # Each waits as long as it has been failing, so a model that never manages one is asked ever less often.
    rested = [
        key
        for key, created_at, ended_at in scheduled.values_list("pk", "created_at", "ended_at")
        if ended_at and timezone.now() - ended_at >= ended_at - created_at
    ]
    retry_jobs(failed.filter(pk__in=rested))


def _key(name: str, span: Span) -> str:
    """Each version of a summary has one job, so a withdrawal gets a new one and a failure does not."""
    earlier = span.written().count()
    return f"{name}, version {earlier + 1}" if earlier else name


def _still_to_read(persona: Persona) -> QuerySet[Memory]:
    messages = unread(Kind.RAW) if under_way(persona, PROCESS_IMPORTED) else unprocessed()
    return messages.filter(persona=persona)


def _midnight(zone: tzinfo) -> datetime:
    return datetime.combine(timezone.now().astimezone(zone).date(), time.min, zone)
