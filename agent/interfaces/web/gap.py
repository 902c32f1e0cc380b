"""Where on the page the model's window began for the latest answer, and what stands for the messages above."""

from collections.abc import Sequence
from dataclasses import dataclass

from agent.models import Message, Session, Turn
from agent.sessions.branches import ancestors_at
from agent.sessions.summaries import covered_by, summaries_above
from memory.currency import Currency
from memory.models import Memory


@dataclass(frozen=True, slots=True)
class Gap:
    before: Message
    summary: Memory | None

    @property
    def summarised(self) -> int:
        return covered_by(self.summary)


def gap_among(session: Session, messages: Sequence[Message]) -> Gap | None:
    first = next((message for message in messages if 0 < message.depth == session.history_from), None)
    if first is None:
        return None
    latest = (
        session.turns.filter(status=Turn.Status.ACCEPTED).select_related("question").order_by("pk").last()
    )
    if latest is None or first not in ancestors_at(latest.question, [first.depth]):
        return None
    written = summaries_above(latest.question, session, Currency.of(session.persona))
    return Gap(first, written.for_gap(first.depth))
