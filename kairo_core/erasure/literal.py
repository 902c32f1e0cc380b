"""Finds a literal text in its copies: in any case, spacing or escaping, and where a copy was cut short."""

import re
from collections.abc import Iterator

from kairo_core.erasure.folded_text import ERASED, Reading, Span, cut, fold, readings, unescape
from kairo_core.errors import Refused
from kairo_core.limits import MESSAGE_CHARS, within

SHORTEST = 2
# Less than this at the edge of a cut is as likely to be the start of another word.
SHORTEST_PIECE = 4
# A text of this length is also found without its spaces. A shorter one would be found inside other words.
UNSPACED_FROM = 12
# No title, quotation or page is cut to less, so only a body of this length may end in mid-word unmarked.
UNMARKED_CUT_FROM = 150
# No excerpt is shorter, so only a longer text can have one cut from its middle.
LONG = 24

# Where Kairo cuts a copy: at an ellipsis or a note of omission, and at both ends of a listed passage.
_CUT = re.compile(r"\[… [\d,]+ characters left out …\]|…|(?<=said: )|(?<=said\): )|\n(?=- |</|\Z)")


class Literal:
    def __init__(self, text: str) -> None:
        text = within(text, MESSAGE_CHARS, "A text to erase")
        self.folded = fold(text)
        if len(text.strip()) < SHORTEST:
            raise Refused(f"A text to erase needs at least {SHORTEST} characters.")
        if ERASED in self.folded:
            raise Refused(
                f"No search goes past an {ERASED} mark. Erase the text on each side of it by itself."
            )
        unspaced = self.folded.replace(" ", "")
        forms = {self.folded, fold(unescape(text)), unspaced if len(unspaced) >= UNSPACED_FROM else ""}
        self._forms = [form for form in forms if form == self.folded or len(form) > SHORTEST]

    def from_original(self, body: str) -> str:
        """For what somebody said, which nothing has cut short."""
        return cut(body, self._wholes)

    def from_copy(self, body: str) -> str:
        return cut(body, lambda part: (*self._wholes(part), *self._pieces(part)))

    def _wholes(self, body: str) -> Iterator[Span]:
        for reading in readings(body):
            for form in self._forms:
                for start in _places(form, reading.text):
                    if reading.is_whole(start + len(form)):
                        yield reading.source(start, start + len(form))

    def _pieces(self, body: str) -> Iterator[Span]:
        """The text's start just before a cut, its end just after one, and its middle between two."""
        cuts = [found.span() for found in _CUT.finditer(body)]
        unmarked = len(body) >= UNMARKED_CUT_FROM
        if not (cuts or unmarked) or len(self.folded) <= SHORTEST_PIECE:
            return
        starts, ends = [0, *(end for _, end in cuts)], [*(start for start, _ in cuts), len(body)]
        for start, end in zip(starts, ends, strict=True):
            reading = Reading(body[start:end], escaped=False)
            opened, closed = unmarked or start > 0, unmarked or end < len(body)
            for piece in self._edges(reading.text, opened=opened, closed=closed):
                first, last = reading.source(*piece)
                yield start + first, start + last

    def _edges(self, text: str, *, opened: bool, closed: bool) -> Iterator[Span]:
        wanted, size = self.folded, len(self.folded)
        if opened and closed and len(text) >= LONG and text in wanted:
            yield 0, len(text)
        if closed:
            starts = _places(wanted[:SHORTEST_PIECE], text, max(len(text) - size, 0))
            yield from ((start, len(text)) for start in starts if wanted.startswith(text[start:]))
        if opened:
            ends = (start + SHORTEST_PIECE for start in _places(wanted[-SHORTEST_PIECE:], text[:size]))
            yield from ((0, end) for end in ends if wanted.endswith(text[:end]))


def _places(wanted: str, text: str, start: int = 0) -> Iterator[int]:
    while (start := text.find(wanted, start)) >= 0:
        yield start
        start += 1
