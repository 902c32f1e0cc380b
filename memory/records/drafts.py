"""A memory that is not stored yet. It is plain data, so a suggestion or an outbox row can carry it."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from kairo_core.errors import Invalid
from kairo_core.limits import MESSAGE_CHARS, within
from memory.models import Actor, Kind, Memory, Source
from memory.records.derived import derive
from memory.trust import checked_share

CONFIDENCE = 0.8
MOST_CONFIDENCE_HISTORY = 200


class Draft(BaseModel):
    model_config = ConfigDict(frozen=True)

    kind: Kind
    text: str
    details: dict[str, Any] = Field(default_factory=dict)
    said_at: datetime | None = None
    confidence: float = CONFIDENCE
    # By default, what its kind has.
    protected: bool | None = None
    source_type: Source = Source.EXPERIENCE
    source_entity: str = ""
    derived_from: list[str] = Field(default_factory=list)
    source_episodes: list[str] = Field(default_factory=list)
    subject_ids: list[str] = Field(default_factory=list)
    access_grants: list[str] | None = None
    consent_grants: list[str] = Field(default_factory=list)
    advice: str = ""
    # With an origin, recording the draft again changes nothing.
    origin: str = ""

    def as_memory(self, by: Actor, now: datetime) -> Memory:
        """Raises `Invalid` or `OverLimit`."""
        if self.kind == Kind.CHAT:
            raise Invalid({"kind": ["Only Kairo writes a chat's summary. Forget it, or add a note."]})
        if not self.text.strip():
            raise Invalid({"text": ["A memory needs some text."]})
        checked_share(self.confidence, "confidence")
        given = self.model_dump(exclude_none=True) | {"text": within(self.text, MESSAGE_CHARS, "A memory")}
        memory = Memory(**{"said_at": now, **given}, stored_at=now, created_by=by)
        details = derive(memory)
        memory.protected = details.protected_by_default if self.protected is None else self.protected
        note_confidence(memory, "recorded", by, now)
        return memory


def note_confidence(memory: Memory, reason: str, by: Actor, now: datetime) -> None:
    entry = {
        "at": now.isoformat(),
        "confidence": round(memory.confidence, 4),
        "reason": reason,
        "by": by.value,
    }
    history = [*memory.confidence_history, entry]
    memory.confidence_history = history[:1] + history[1:][1 - MOST_CONFIDENCE_HISTORY :]
