from django.db import models

from agent.models.conversations import Session
from kairo_core.models import Addressed, PersonaRow, text_key


class StandingMemory(Addressed, PersonaRow):
    """What a session's system message holds of memory. A session uses its newest; traces still name the older."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="standing_memories")
    text = text_key(null=True)
    memories = models.JSONField(default=list, help_text="The ids of those that it shows whole.")
    echoes = models.JSONField(default=list)
    budget = models.PositiveIntegerField()
    checked = models.PositiveBigIntegerField(
        help_text="The stack's last correction that it is known to respect."
    )

    class Meta:
        verbose_name_plural = "standing memories"

    def __str__(self) -> str:
        return f"{len(self.memories)} memories"

    @property
    def ref(self) -> str:
        return f"standing:{self.uid}"
