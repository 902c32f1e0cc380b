from django.db import models
from django.utils import timezone

from kairo_core.models import Addressed, PersonaRow


class PendingErasure(Addressed, PersonaRow):
    """An erasure that has begun and has no receipt yet."""

    class Kind(models.TextChoices):
        TEXT = "text"
        MESSAGE = "message"
        SESSION = "session"
        IMPORT = "import"

    kind = models.CharField(max_length=16, choices=Kind)
    target = models.UUIDField(null=True, blank=True, help_text="The message, session or import.")
    text = models.TextField(
        blank=True,
        default="",
        help_text="The text to erase, until it is out of every other row. It goes before the files are cleaned.",
    )
    inside_words = models.BooleanField(default=False, help_text="Whether a longer word loses the text too.")
    counts = models.JSONField(null=True, blank=True, help_text="Set once only the files are left to do.")
    created_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(default=timezone.now, help_text="When a worker may take it up.")

    def __str__(self) -> str:
        return f"erasure by {self.kind}"
