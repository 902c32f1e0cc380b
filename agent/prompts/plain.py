"""The tail of a prompt for a small model, which copies tags and answers whatever it read last."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from agent.prompts.markers import excerpt, one_line
from agent.prompts.parts import Contribution
from frames.rules.vocabulary import Source

ECHO_TOKENS = 48
_ABOUT_TIME = re.compile(
    r"\b(?:today|tomorrow|yesterday|ago|date|day|time|week|month|year|when)\b", re.IGNORECASE
)


def plain_tail(sections: Sequence[Contribution], question: str, now: datetime) -> tuple[Contribution, ...]:
    """Bracketed notes, and then the question again. The time comes only when the message may need it."""
    tail = [_bracketed(section) for section in sections]
    if _ABOUT_TIME.search(question):
        tail.insert(
            0, Contribution("time", Source.SYSTEM, (f"\n\n[It is {now:%A} {now.day} {now:%B %Y, %H:%M}]",))
        )
    if not tail:
        return ()
    echo = one_line(excerpt(question, ECHO_TOKENS))
    return (*tail, Contribution("echo", Source.PRESENT_USER_EVENT, ("\n\nNow reply to my message: ", echo)))


def _bracketed(section: Contribution) -> Contribution:
    """Every line of data is an item or is indented, so none of it can stand where a bracket does."""
    opening, *lines, _ = section.pieces
    lead = " ".join(str(opening).strip().splitlines()[1:]).rstrip(":")
    return replace(section, pieces=(f"\n\n[{lead or 'Notes about the user'}]\n", *lines, "[End of notes]"))
