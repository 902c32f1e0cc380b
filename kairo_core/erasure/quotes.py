"""Finds where a text quotes others."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from kairo_core.erasure.folded_text import ERASED, Span, cut, fold, readings
from kairo_core.text.words import is_bigram

# This many words in a row are a quotation in prose, where people also share stock phrases.
RUN = 6
# This many are enough in what Kairo copied itself, which may be a short excerpt.
COPIED_RUN = 3
# A word of this length with a digit in it is a code, a number or a key, and is a quotation by itself.
CODE_CHARS = 6

Words = tuple[str, ...]

_WORD = re.compile(r"[^\W_]+|[\u2600-\u27bf\U0001f000-\U0001faff]")
_DIGIT = re.compile(r"\d")
# A word that an ellipsis has cut, on either side of a quotation.
_STUMP_AFTER, _STUMP_BEFORE = re.compile(r"\W{0,3}\w+(?=…|\n\[…)"), re.compile(r"(?:…|…\]\n)(\w+\W{0,3})\Z")
_STUMP_CHARS = 200


class Quotes:
    def __init__(self, bodies: Iterable[str], alone: Iterable[str] = ()) -> None:
        """Each word of `alone` counts as a quotation by itself."""
        self._in_prose: dict[int, set[int]] = defaultdict(set)
        self._in_copies: dict[int, set[int]] = defaultdict(set)
        for body in bodies:
            for part in body.split(ERASED):
                self._add(fold(part))
        for word in alone:
            self._add_code(words_in(fold(word)))

    def from_prose(self, body: str) -> str:
        return cut(body, lambda part: _spans(part, self._in_prose))

    def from_copy(self, body: str) -> str:
        return cut(body, lambda part: (_with_stumps(part, *span) for span in _spans(part, self._in_copies)))

    def _add(self, folded: str) -> None:
        words = words_in(folded)
        if size := min(len(words), COPIED_RUN):
            self._in_copies[size].update(_runs(words, size))
        if (size := min(len(words), RUN)) >= COPIED_RUN:
            self._in_prose[size].update(_runs(words, size))
        for chunk in folded.split():
            if _DIGIT.search(chunk) and len("".join(code := words_in(chunk))) >= CODE_CHARS:
                self._add_code(code)

    def _add_code(self, words: Words) -> None:
        if words:
            self._in_prose[len(words)].add(hash(words))
            self._in_copies[len(words)].add(hash(words))


def words_in(folded: str) -> Words:
    if folded.isascii():
        return tuple(_WORD.findall(folded))
    return tuple(folded[start:end] for start, end in _places(folded))


def opening(body: str) -> str:
    """Enough of a text's start to know it by."""
    folded = fold(body[: 40 * RUN])
    return folded[: max((end for _, end in _places(folded)[:RUN]), default=0)]


def _places(folded: str) -> list[Span]:
    """In a script without spaces, each character counts as a word."""
    places: list[Span] = []
    for word in _WORD.finditer(folded):
        if word[0].isascii() or not any(map(is_bigram, word[0])):
            places.append(word.span())
        else:
            places += ((place, place + 1) for place in range(*word.span()))
    return places


def _runs(words: Words, size: int) -> Iterator[int]:
    return map(hash, zip(*(words[offset:] for offset in range(size)), strict=False))


def _spans(body: str, runs: dict[int, set[int]]) -> Iterator[Span]:
    for reading in readings(body):
        words = words_in(reading.text)
        found = [
            (start, start + size - 1)
            for size, known in runs.items()
            for start, run in enumerate(_runs(words, size))
            if run in known
        ]
        places = _places(reading.text) if found else []
        yield from (reading.source(places[first][0], places[last][1]) for first, last in found)


def _with_stumps(body: str, start: int, end: int) -> Span:
    before = _STUMP_BEFORE.search(body, max(start - _STUMP_CHARS, 0), start) if "…" in body else None
    after = _STUMP_AFTER.match(body, end)
    return before.start(1) if before else start, after.end() if after else end
