"""Reads a text so that its copies look alike, and cuts stretches out of it."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

ERASED = "[erased]"

Span = tuple[int, int]
# Gives a text without the words to erase, or the same text if it has none.
Scrub = Callable[[str], str]

# A prompt has a look-alike for `<`, and a model straightens or curls quotation marks as it likes.
_LOOK_ALIKES = str.maketrans("\u2039‘’“”–—", "<''\"\"--")
_ESCAPE = re.compile(r"\\+(?:u(d[89ab]\w\w)\\+u(d[c-f]\w\w)|u([0-9a-f]{4})|([nrt])|)", re.IGNORECASE)
_ESCAPE_OR_CHARACTER = re.compile(rf"{_ESCAPE.pattern}|.", re.IGNORECASE | re.DOTALL)
# Normalising sorts each run of accents, in quadratic time. No script stacks as many as this.
_LONG_STACK = re.compile(r"(?:[^\w\x00-\x7f]|[\uff9e\uff9f]){32}")
_ONLY_MARKS_BETWEEN = re.compile(r"[\W_]*")


def fold(text: str) -> str:
    """Without the differences of letter case, spacing and Unicode form."""
    return " ".join(_plain(text).split())


def unescape(text: str) -> str:
    """Without JSON's escapes, however many times they were applied."""
    return _ESCAPE.sub(_unescaped, text) if "\\" in text else text


@dataclass(frozen=True)
class Reading:
    """A body folded, with the way back to its own characters."""

    body: str
    escaped: bool

    @cached_property
    def text(self) -> str:
        return fold(unescape(self.body) if self.escaped else self.body)

    def source(self, start: int, end: int) -> Span:
        """The stretch of the body that gave `text[start:end]`."""
        return self._sources[start][0], self._sources[end - 1][1]

    def is_whole(self, end: int) -> bool:
        """False inside one character's expansion, as between the letters of a Hangul syllable."""
        return end == len(self.text) or self._sources[end] != self._sources[end - 1]

    @cached_property
    def _sources(self) -> list[Span]:
        sources: list[Span] = []
        after_a_space = True
        for span, unit in self._units():
            for character in _plain(unit):
                is_space = character.isspace()
                if not (is_space and after_a_space):
                    sources.append(span)
                after_a_space = is_space
        return sources

    def _units(self) -> Iterator[tuple[Span, str]]:
        if self.escaped:
            return ((unit.span(), unescape(unit[0])) for unit in _ESCAPE_OR_CHARACTER.finditer(self.body))
        return (((place, place + 1), character) for place, character in enumerate(self.body))


def readings(body: str) -> list[Reading]:
    """A backslash may be an escape or itself, so a body that has one is read both ways."""
    return [Reading(body, escaped) for escaped in ((False, True) if "\\" in body else (False,))]


def cut(body: str, find: Callable[[str], Iterable[Span]]) -> str:
    """Puts the mark in place of what `find` finds. Marks that are there already are left alone."""
    return ERASED.join(_without(part, find(part)) if part else "" for part in body.split(ERASED))


def _without(body: str, spans: Iterable[Span]) -> str:
    kept: list[str] = []
    place = 0
    for start, end in sorted(spans):
        if not kept or (start > place and not _ONLY_MARKS_BETWEEN.fullmatch(body, place, start)):
            kept.append(body[place:start])
        place = max(place, end)
    return ERASED.join([*kept, body[place:]])


def _plain(text: str) -> str:
    if text.isascii():
        return text.lower()
    ends = [stack.end() for stack in _LONG_STACK.finditer(text)]
    return "".join(
        unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text[start:end]).casefold())
        for start, end in pairwise((0, *ends, len(text)))
    ).translate(_LOOK_ALIKES)


def _unescaped(escape: re.Match[str]) -> str:
    high, low, code, space = escape.groups()
    try:
        return bytes.fromhex(high + low if high else code or "").decode("utf-16-be") + (" " if space else "")
    except ValueError:
        return ""
