from django.db import models
from django.utils import timezone

from kairo_core.models import Addressed, PersonaRow


class Job(Addressed, PersonaRow):
    """One piece of background work for the persona's bound model. It holds ids and counts, and no words."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    kind = models.CharField(max_length=40)
    key = models.CharField(max_length=200, help_text="Queueing the same kind and key again changes nothing.")
    arguments = models.JSONField(default=dict, blank=True)
    bulk = models.BooleanField(default=False, help_text="It waits behind every other job.")
    status = models.CharField(max_length=16, choices=Status, default=Status.QUEUED)
    attempts = models.PositiveIntegerField(default=0, help_text="Since it last made progress.")
    error = models.TextField(blank=True)
    outcome = models.JSONField(default=dict, blank=True, help_text="Counts of what it has done.")
    holder = models.UUIDField(null=True, blank=True, help_text="Names the run that has the lease.")
    due_at = models.DateTimeField(default=timezone.now, help_text="While it runs, the end of its lease.")
    created_at = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = (models.UniqueConstraint(fields=("persona", "kind", "key"), name="one_job_per_key"),)
        indexes = (models.Index(fields=("due_at",), name="job_due", condition=models.Q(ended_at=None)),)

    def __str__(self) -> str:
        return f"{self.kind} {self.key}"
