from django.db import models
from django.utils import timezone

from kairo_core.models import Addressed, PersonaRow


class Checkup(Addressed, PersonaRow):
    """A report of the doctor's that was kept. It holds ids and counts, and no words."""

    findings = models.JSONField(help_text="One for each check, also for those that found nothing.")
    coherence = models.JSONField(help_text="Its `figure` and its `parts`.")
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"checkup of {self.created_at:%Y-%m-%d}"

    @property
    def parts(self) -> str:
        return ", ".join(f"{name} {part:.2f}" for name, part in self.coherence["parts"].items())

    @property
    def count(self) -> int:
        return sum(found["count"] for found in self.findings)
