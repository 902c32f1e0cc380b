"""Shows entries to the model, when it asks for them or the user does."""

import re
from zoneinfo import ZoneInfo

from django.utils import timezone

from agent.context.sources.base import Found, Inquiry, present, query_of
from agent.prompts.markers import excerpt, item, section
from agent.services.journal import pull
from agent.services.memories.lines import current_texts
from agent.turn_state.running_turn import RunningTurn
from agent.turn_state.witnesses import Witness
from frames.rules.vocabulary import Source, Support
from kairo_core.text.words import content_words

NAME = "journal"
LEAD = "From your own journal:"
EMPTY = "Your journal has no entries yet."
MOST_ENTRIES = 4

_YOUR_JOURNAL = re.compile(r"\byour (?:\w+ ){0,2}(?:journal|diary|reflections)\b", re.IGNORECASE)
_WORDS_OF_ASKING = frozenset(
    "please read show tell share say says write wrote written entry entries lately recently today".split()  # noqa: SIM905
)


def entry_lines(running: RunningTurn, query: str, zone: ZoneInfo, budget: int) -> list[tuple[str, str]]:
    entries = pull(running.persona, query, MOST_ENTRIES, running.handle.view(timezone.now()), running.sight)
    each = max(budget // max(len(entries), 1) - 20, budget // 3)
    return [
        (entry.ref, item(f"{entry.said_at.astimezone(zone):%Y-%m-%d}", excerpt(text, each)))
        for entry, text in current_texts(entries, running.currency)
    ]


def read(inquiry: Inquiry) -> Found:
    """Only if the user asks for it. So a model without tools can read its journal too."""
    rest, is_asked = _YOUR_JOURNAL.subn(" ", inquiry.query)
    if not is_asked:
        return Found()
    subject = query_of(" ".join(word for word in content_words(rest) if word not in _WORDS_OF_ASKING))
    running, zone, budget = inquiry.running, inquiry.zone, inquiry.profile.budget(NAME)
    lines = entry_lines(running, subject, zone, budget) or entry_lines(running, "", zone, budget)
    return Found(
        present(
            section(NAME, Source.RETRIEVED_HISTORY, LEAD, lines or [(NAME, item("note", EMPTY))], budget)
        ),
        witnesses=tuple(Witness(Support.RECALLED, line, ref) for ref, line in lines),
    )
