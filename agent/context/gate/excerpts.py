"""Turns matches into verbatim excerpts that fit a budget."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import tzinfo
from uuid import UUID

from agent.context.gate.matches import Match, Searcher
from agent.prompts.markers import item
from archive.models import Entry
from kairo_core.text.words import estimate_tokens, terms

SPEAKERS = {"user": "the user said", "assistant": "you said"}
ABOVE = "(see that message above, in this conversation)"
# No excerpt takes more than this share of the budget while others wait, or is cut below this many tokens.
LARGEST_SHARE = 0.45
SMALLEST = 24
LONGEST_NAME = 40
# A sentence, or a stretch of one that has no end in sight.
_STRETCH = re.compile(r".{1,200}?(?:[.!?](?=\s)|[\n。！？]|\Z)|.{1,200}\s|.{1,200}", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Excerpt:
    entry: Entry
    # Empty for a message that the prompt already has whole.
    text: str
    line: str

    @property
    def ref(self) -> str:
        return f"message:{self.entry.message}"


def excerpts_of(
    searcher: Searcher, matches: Sequence[Match], zone: tzinfo, budget: int, shown: Collection[UUID] = ()
) -> list[Excerpt]:
    """As many as fit, the best first. `shown` has the messages that the prompt holds."""
    wanted = {entry.message: (entry, match) for match, entry in _entries(matches)}
    largest = budget if len(wanted) == 1 else int(LARGEST_SHARE * budget)
    kept = []
    for entry, match in wanted.values():
        label = label_of(entry, zone)
        question = match.question if entry is match.entry else None if match.question else match.entry
        verdict = searcher.verdict_on(entry, question)
        room = min(largest, budget) - estimate_tokens(item(label, verdict.marked("……")))
        if entry.message in shown:
            text = ""
        elif room >= min(SMALLEST, estimate_tokens(entry.text.body)):
            text = window(entry.text.body, match.place or _densest(entry.text.body, match.found), room)
        else:
            continue
        line = item(label, verdict.marked(text) if text else ABOVE)
        if (size := estimate_tokens(line)) <= budget:
            budget -= size
            kept.append(Excerpt(entry, text, line))
    return kept


def label_of(entry: Entry, zone: tzinfo) -> str:
    return f"{entry.at.astimezone(zone):%a %Y-%m-%d %H:%M} {said_by(entry.speaker)}{' (cut short)' * entry.partial}"


def said_by(speaker: str) -> str:
    return SPEAKERS.get(speaker, f"{speaker[:LONGEST_NAME]} said")


def window(body: str, place: int, tokens: int) -> str:
    """The text if it fits, or else the part from a little before `place`, with a mark where it was cut."""
    size = min(len(body), 4 * max(tokens, 0))
    while True:
        start = max(min(place - size // 4, len(body) - size), 0)
        text = body[start : start + size]
        if not size or estimate_tokens(item("", text)) - estimate_tokens(item("", "")) <= tokens:
            return ("…" if start else "") + text + ("…" if start + size < len(body) else "")
        size = int(size * 0.9)


def _entries(matches: Sequence[Match]) -> Iterator[tuple[Match, Entry]]:
    """The best match with what stands beside it; then the other matches; then what stands beside those."""
    for group in (matches[:1], matches[1:]):
        yield from ((match, match.entry) for match in group)
        yield from ((match, match.beside) for match in group if match.beside)


def _densest(body: str, found: frozenset[str]) -> int:
    """Where the first of the wanted words stands, in the sentence that has the most of them."""
    if not found:
        return 0
    best = max(
        _STRETCH.finditer(body), key=lambda part: len(found.intersection(terms(part[0]))), default=None
    )
    if best is None:
        return 0
    words = (word for word in re.finditer(r"\S+", best[0]) if found.intersection(terms(word[0])))
    return best.start() + next((word.start() for word in words), 0)
