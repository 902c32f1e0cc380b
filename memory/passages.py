"""Cuts a text into passages, and notes what sort of thing each one says."""

import re
from collections.abc import Iterator
from enum import IntFlag, auto
from math import ceil

PASSAGE_CHARS = 600  # well inside an embedder's window, and a fair excerpt for a prompt

# From the best place for a cut to the worst.
_BREAKS = (re.compile(r"\n\s*\n"), re.compile(r"[.!?]\s|[\n\u3002\uff01\uff1f]"), re.compile(r"\s"))
_VISIBLE = re.compile(r"\S")


def split(text: str, most: int = PASSAGE_CHARS) -> Iterator[tuple[int, int]]:
    """The start and end of each passage. They are of about equal size, and leave out only white space."""
    end, last = 0, len(text.rstrip())
    while visible := _VISIBLE.search(text, end):
        start = visible.start()
        left = last - start
        end = last if left <= most else _cut(text, start, left // ceil(left / most), most)
        yield start, start + len(text[start:end].rstrip())


def _cut(text: str, start: int, size: int, most: int) -> int:
    for pattern in _BREAKS:
        ends = [found.end() for found in pattern.finditer(text, start + size // 2, start + most)]
        if ends:
            return min(ends, key=lambda end: abs(end - start - size))
    return start + size


class Trait(IntFlag):
    """Stored as bits: add new ones at the end."""

    ASKS = auto()
    ENDS_ASKING = auto()
    ONLY_ASKS = auto()
    SELF = auto()
    MOSTLY_SELF = auto()
    MOSTLY_OTHER = auto()
    TIME = auto()
    NUMBER = auto()
    NAME = auto()
    PAST = auto()
    PLAN = auto()


_SENTENCE = re.compile(r"\w[^.!?\n\u3002\uff01\uff1f]*([.!?\u3002\uff01\uff1f]*)")
_SELF = re.compile(r"\b(?:i|my|me|mine|we|our|us)\b", re.IGNORECASE)
_OTHER = re.compile(r"\b(?:you|your|yours)\b", re.IGNORECASE)
_PATTERNS = {
    Trait.SELF: _SELF,
    Trait.TIME: re.compile(
        r"\b(?:yesterday|today|tonight|tomorrow|ago|recently|(?:mon|tues|wednes|thurs|fri|satur|sun)day"
        r"|(?:last|next|this|past) (?:few )?"
        r"(?:week|month|year|night|morning|summer|winter|spring|fall|autumn)\w*"
        r"|(?:19|20)\d\d|january|february|april|june|july|august|september|october|november|december)\b",
        re.IGNORECASE,
    ),
    Trait.NUMBER: re.compile(r"\d|\b(?:two|three|four|five|six|seven|eight|nine|ten|twice)\b", re.IGNORECASE),
    Trait.NAME: re.compile(r"[a-z] [\"\u201c]?[A-Z][A-Za-z]"),
    Trait.PAST: re.compile(
        r"\b(?:i|we)(?:'ve)? (?:just |also |recently |finally )?"
        r"(?:\w+[^\We]ed|went|got|had|took|made|bought|saw|met|was|were|did|won|found|began|been)\b",
        re.IGNORECASE,
    ),
    Trait.PLAN: re.compile(
        r"\b(?:going to|gonna|plan(?:ning)? (?:to|on)|thinking (?:of|about))\b", re.IGNORECASE
    ),
}


def traits(passage: str) -> Trait:
    """Hints for the ranking. Apart from question marks and digits they read only English."""
    asking = ["?" in ending or "\uff1f" in ending for ending in _SENTENCE.findall(passage)]
    selves, others = len(_SELF.findall(passage)), len(_OTHER.findall(passage))
    holds = {
        Trait.ASKS: any(asking),
        Trait.ENDS_ASKING: any(asking[-1:]),
        Trait.ONLY_ASKS: bool(asking) and all(asking),
        Trait.MOSTLY_SELF: selves > others + 1,
        Trait.MOSTLY_OTHER: others > selves,
        **{trait: bool(pattern.search(passage)) for trait, pattern in _PATTERNS.items()},
    }
    return Trait(sum(trait for trait, held in holds.items() if held))
