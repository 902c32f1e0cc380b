"""Beat's schedule, kept in the database so that the admin shows it and can pause an entry."""

import logging
from datetime import datetime
from typing import Any

from django.db.models import Max
from django.utils import timezone
from django_celery_beat.models import PeriodicTask
from django_celery_beat.schedulers import DatabaseScheduler

from agent.maintenance import deadlines
from kairo_site.beat_schedule import SCHEDULE

logger = logging.getLogger(__name__)

BUILT_IN = "Part of Kairo. It can be switched off here; other changes last until the next start."


class Scheduler(DatabaseScheduler):
    _last_seen: datetime

    def setup_schedule(self) -> None:
        # An entry that an upgrade dropped would go on calling a task that no longer exists.
        PeriodicTask.objects.filter(description=BUILT_IN).exclude(name__in=SCHEDULE).delete()
        self._last_seen = PeriodicTask.objects.aggregate(at=Max("last_run_at"))["at"] or timezone.now()
        self.update_from_dict({name: {**entry, "description": BUILT_IN} for name, entry in SCHEDULE.items()})

    def tick(self, *args: Any, **kwargs: Any) -> float:
        now = timezone.now()
        if now < self._last_seen - deadlines.FAR:
            logger.warning("The clock was set back by %s. Waiting work goes on now.", self._last_seen - now)
            self._start_over(now)
        self._last_seen = now
        return float(super().tick(*args, **kwargs))

    def _start_over(self, now: datetime) -> None:
        """Otherwise nothing would run until the clock had come back to where it was."""
        deadlines.pull_in()
        self.sync()
        PeriodicTask.objects.update(last_run_at=now)
        self._schedule, self._heap = self.all_as_schedule(), None
