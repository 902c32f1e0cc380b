"""Memories as the numbered lines of a prompt, within a budget."""

from collections.abc import Iterable, Sequence
from datetime import tzinfo

from django.db.models import QuerySet

from kairo_core.limits import QUERY_CHARS
from kairo_core.text.words import estimate_tokens
from memory.consolidation.sentences import sentences
from memory.models import Memory
from memory.passages import Trait, split, traits
from memory.recall import rank

LINE_TOKENS = 120
GAP = " … "


class Page:
    """The data of one prompt. The model refers to a memory by its line's number, and can cite no other."""

    def __init__(self, tokens: int, zone: tzinfo) -> None:
        self.left, self.zone = tokens, zone
        self.shown: list[Memory] = []
        self._lines: list[str] = []

    def __str__(self) -> str:
        return "\n".join(self._lines)

    def write(self, line: str) -> bool:
        """One line, so that no text can pass for another's. False if it does not fit."""
        line = " ".join(line.split())
        if (tokens := estimate_tokens(line) + 1) > self.left:
            return False
        self.left -= tokens
        self._lines.append(line)
        return True

    def add(self, memory: Memory, label: str, text: str) -> bool:
        day = memory.said_at.astimezone(self.zone).date()
        if fits := self.write(f"[{len(self.shown) + 1}] {day} {label}: {text}"):
            self.shown.append(memory)
        return fits

    def section(self, heading: str, memories: Iterable[Memory], tokens: int = LINE_TOKENS) -> list[Memory]:
        """Returns those that fitted."""
        fresh = [memory for memory in memories if memory not in self.shown]
        if not (fresh and self.write(heading)):
            return []
        size = min(tokens, self.left // 2)
        return [memory for memory in fresh if self.add(memory, memory.kind, gist(memory.full_text, size))]

    def cited(self, numbers: Iterable[int], kind: str) -> list[Memory]:
        named = (self.shown[number - 1] for number in dict.fromkeys(numbers) if 0 < number <= len(self.shown))
        return [memory for memory in named if memory.kind == kind]


def gist(text: str, tokens: int) -> str:
    """The text if it fits. Or else its passages in the first person, and then its first ones, in their order."""
    if estimate_tokens(text) <= tokens:
        return text
    passages = dict(enumerate(text[start:end] for start, end in split(text)))
    kept: dict[int, str] = {}
    for place in sorted(passages, key=lambda place: Trait.SELF not in traits(passages[place])):
        tokens -= estimate_tokens(GAP)
        kept[place] = _start_of(passages[place], tokens)
        tokens -= estimate_tokens(kept[place])
        if kept[place] != passages[place]:
            break
    return GAP.join(kept[place] for place in sorted(kept))


def related(memories: Sequence[Memory], among: QuerySet[Memory], each: int) -> list[Memory]:
    """What recall finds for each of the memories, everyone's best first."""
    ranked = [
        (place, hit.id)
        for memory in memories
        for place, hit in enumerate(
            rank(memory.persona, memory.text[:QUERY_CHARS], limit=each, only=among).hits
        )
    ]
    rows = among.in_bulk([uid for _, uid in ranked], field_name="uid")
    return list(
        dict.fromkeys(rows[uid] for _, uid in sorted(ranked, key=lambda pair: pair[0]) if uid in rows)
    )


def _start_of(text: str, tokens: int) -> str:
    """In whole sentences, if one fits."""
    start = text
    while start and estimate_tokens(start) > tokens:
        start = start[: len(start) * 9 // 10]
    parts = sentences(start) if start != text else []
    return start[: start.rindex(parts[-1])].rstrip() if len(parts) > 1 else start
