"""Beat's schedule, kept in the database so that the admin shows it and can pause an entry."""

from django_celery_beat.models import PeriodicTask
from django_celery_beat.schedulers import DatabaseScheduler

from agent.schedule import SCHEDULE

BUILT_IN = "Part of Kairo. It can be switched off here; other changes last until the next start."


class Scheduler(DatabaseScheduler):
    def setup_schedule(self) -> None:
        # An entry that an upgrade dropped would go on calling a task that no longer exists.
        PeriodicTask.objects.filter(description=BUILT_IN).exclude(name__in=SCHEDULE).delete()
        self.update_from_dict({name: {**entry, "description": BUILT_IN} for name, entry in SCHEDULE.items()})
