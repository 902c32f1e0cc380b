"""What an erasure would take, for the owner to see first. It stores nothing."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from agent.maintenance.erasure.plan import counts_of
from agent.maintenance.erasure.targets import Target
from agent.models import Message
from kairo_core.db.batches import batched

MOST_SHOWN = 20
CONTEXT_CHARS = 60


@dataclass(frozen=True, slots=True)
class Shown:
    id: UUID
    session: UUID
    speaker: str
    at: datetime
    before: str
    after: str


@dataclass(frozen=True, slots=True)
class Preview:
    counts: dict[str, int]
    messages: list[Shown]

    @property
    def is_empty(self) -> bool:
        return not any(self.counts.values())


def preview(target: Target) -> Preview:
    search = target.search
    texts = search.texts()
    counts = counts_of(search.persona, texts, search.rows(), len(texts.fields(search.persona)))
    messages = Message.objects.filter(persona=search.persona).select_related("session", "text", "name")
    shown: list[Shown] = []
    for numbers in batched(sorted(texts.bodies, reverse=True)):
        if len(shown) >= min(MOST_SHOWN, counts["messages"]):
            break
        newest = messages.filter(text__persona=search.persona, text__number__in=numbers).order_by("-seq")
        shown += (
            _shown(message, texts.bodies[message.text.number])
            for message in newest[: MOST_SHOWN - len(shown)]
        )
    return Preview(counts, shown)


def _shown(message: Message, after: str) -> Shown:
    pairs = enumerate(zip(message.text.body, after, strict=False))
    start = max(next((place for place, (old, new) in pairs if old != new), 0) - CONTEXT_CHARS, 0)
    before, after = (_window(body, start) for body in (message.text.body, after))
    return Shown(message.uid, message.session.uid, message.speaker, message.at, before, after)


def _window(body: str, start: int) -> str:
    end = start + 3 * CONTEXT_CHARS
    return ("…" if start else "") + body[start:end] + ("…" if end < len(body) else "")
