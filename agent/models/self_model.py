import json
from functools import cached_property
from typing import Any

from django.db import models
from django.utils import timezone

from agent.models.calls import Call
from agent.models.conversations import Session, Turn
from kairo_core.models import Addressed, LedgerRow, PersonaRow


class Artifact(Addressed, PersonaRow):
    """How one turn was processed. It names ledger rows, and holds no dialogue."""

    turn = models.OneToOneField(Turn, models.CASCADE, related_name="artifact")
    session = models.ForeignKey(Session, models.CASCADE, related_name="artifacts", db_index=False)
    shown = models.UUIDField(null=True, blank=True, help_text="The artifact that the turn was shown.")
    depth = models.PositiveIntegerField(help_text="One more than that artifact's, or 1.")
    body = models.TextField(help_text="Canonical JSON.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name = "self-model artifact"
        indexes = (models.Index(fields=("session", "turn"), name="artifact_by_session"),)

    def __str__(self) -> str:
        return f"artifact of depth {self.depth}"

    @property
    def ref(self) -> str:
        return f"artifact:{self.uid}"

    @cached_property
    def content(self) -> dict[str, Any]:
        return dict(json.loads(self.body))


class Exposure(LedgerRow):
    """The receipt for an artifact's text in a prompt. It shows that the text was there, not that the model used it."""

    CHAINED = ("artifact", "call", "digest", "message", "start", "end")

    artifact = models.ForeignKey(Artifact, models.CASCADE, related_name="exposures")
    call = models.ForeignKey(Call, models.CASCADE, related_name="exposures")
    digest = models.CharField(max_length=64, help_text="SHA-256 of the bytes at the location.")
    message = models.PositiveIntegerField(help_text="The index of the message in the request.")
    start = models.PositiveIntegerField(help_text="In bytes of its content as UTF-8.")
    end = models.PositiveIntegerField()
