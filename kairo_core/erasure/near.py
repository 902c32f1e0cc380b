"""Finds a text by its letters and digits alone: with other punctuation, or without its first or last few."""

from collections.abc import Iterator
from functools import cached_property
from itertools import takewhile

from kairo_core.erasure.folded_text import Span
from kairo_core.erasure.places import ends_a_word, is_mark, places, starts_a_word

# With fewer letters and digits, punctuation tells texts apart: 12.50 is not 12:50.
REPUNCTUATED_FROM = 6
# A text of this length is also found with its words joined or split. A shorter one is "notable" in "not able".
RESPACED_FROM = 12
# Letters and digits of this length are a password or a serial, which no other word holds by chance.
CODE_FROM = 8
CUT_FROM = 8
# A cut copy has lost at most one in this many.
LOSES_ONE_IN = 4
# More punctuation than this between two letters parts them.
WIDEST_GAP = 3


class _Kept(dict[int, int | None]):
    def __missing__(self, code: int) -> int | None:
        # B+ is not B-.
        self[code] = code if chr(code).isalnum() or is_mark(chr(code)) or chr(code) == "+" else None
        return self[code]


_KEPT = _Kept()


def letters_of(folded: str) -> str:
    """Its letters, accents, digits and plus signs."""
    return folded.translate(_KEPT)


class _Letters:
    """The letters of a folded text, with the way back to it."""

    def __init__(self, folded: str) -> None:
        self.folded = folded
        self.places: list[int] = []
        kept: list[str] = []
        for place, character in enumerate(folded):
            if _KEPT[ord(character)]:
                if self.places and place - self.places[-1] - 1 > WIDEST_GAP:
                    kept.append(" ")
                    self.places.append(place - WIDEST_GAP)
                kept.append(character)
                self.places.append(place)
        self.text = "".join(kept)

    def span(self, start: int, end: int) -> Span:
        return self.places[start], self.places[end - 1] + 1

    def gap(self, place: int) -> int:
        """How much punctuation and space stands before that letter."""
        inside = 0 < place < len(self.places)
        return self.places[place] - self.places[place - 1] - 1 if inside else WIDEST_GAP

    def breaks(self, start: int, end: int) -> set[int]:
        return {place - start for place in range(start + 1, end) if self.gap(place)}


class Near:
    def __init__(self, folded: str) -> None:
        self._folded, self._key = folded, letters_of(folded)
        self._has_digits = any(map(str.isdigit, self._key))
        size = len(self._key)
        self.is_code = (
            size >= CODE_FROM and self._has_digits and not self._key.isdigit() and " " not in folded
        )
        self._respaced = size >= (CODE_FROM if self._has_digits else RESPACED_FROM)

    def repunctuated(self, text: str) -> Iterator[Span]:
        if len(self._key) < REPUNCTUATED_FROM or self._key not in letters_of(text):
            return
        letters, size = _Letters(text), len(self._key)
        for start in places(self._key, letters.text):
            if self._respaced or letters.breaks(start, start + size) == self._breaks:
                yield letters.span(start, start + size)

    def shortened(self, text: str) -> Iterator[Span]:
        key, size = self._key, len(self._key)
        spare = size // LOSES_ONE_IN
        if size < CUT_FROM or (middle := key[spare : size - spare]) not in letters_of(text):
            return
        letters, place = _Letters(text), 0
        while (place := letters.text.find(middle, place)) >= 0:
            origin, after = place - spare, place + len(middle)
            start = place - _shared(key[:spare][::-1], letters.text[max(origin, 0) : place][::-1])
            end = after + _shared(key[size - spare :], letters.text[after : after + spare])
            while origin < start < end and not letters.gap(start):
                start += 1
            while start < end < origin + size and not letters.gap(end):
                end -= 1
            if size - spare <= end - start < size and self._is_cut(letters, origin, start, end):
                yield letters.span(start, end)
            place = after

    @cached_property
    def _breaks(self) -> set[int]:
        parts = "".join(letter if _KEPT[ord(letter)] else " " for letter in self._folded).split()
        return _Letters(" ".join(parts)).breaks(0, len(self._key))

    def _is_cut(self, letters: _Letters, origin: int, start: int, end: int) -> bool:
        """Where another word takes the place of the text's own, it is another statement or another serial."""
        first, last = letters.span(start, end)
        return (
            not any(edge - origin in self._breaks and letters.gap(edge) == 1 for edge in (start, end))
            and any(map(str.isdigit, letters.text[start:end])) == self._has_digits
            and starts_a_word(letters.folded, first)
            and ends_a_word(letters.folded, last)
        )


def _shared(one: str, other: str) -> int:
    return sum(takewhile(bool, map(str.__eq__, one, other)))
