"""Finds a literal text in its copies: in any case, spacing, punctuation or escaping, and where one was cut short."""

import re
from collections.abc import Iterator

from kairo_core.erasure.folded_text import ERASED, Reading, Span, cut, fold, readings, unescape
from kairo_core.erasure.near import Near, letters_of
from kairo_core.erasure.places import ends_a_word, overlap, places, starts_a_word
from kairo_core.errors import Refused
from kairo_core.limits import MESSAGE_CHARS, within

SHORTEST = 2
# Less than this at the edge of a cut is as likely to be the start of another word.
SHORTEST_PIECE = 4
# No title, quotation or page is cut to less, so only a body of this length may end in mid-word unmarked.
UNMARKED_CUT_FROM = 150
# No excerpt is shorter, so only a longer text can have one cut from its middle.
LONG = 24
# A longer word is shown as far as this on each side of the text.
SHOWN_OF_A_WORD = 20

# Where Kairo cuts a copy: at an ellipsis or a note of omission, and at both ends of a listed passage.
_CUT = re.compile(r"\[… [\d,]+ characters left out …\]|…|(?<=said: )|(?<=said\): )|\n(?=- |</|\Z)")
_AROUND_A_SENTENCE = " \"'.,;:!?。"


class Literal:
    def __init__(self, text: str, *, inside_words: bool = False) -> None:
        text = within(text, MESSAGE_CHARS, "A text to erase")
        self.folded = fold(text)
        if len(text.strip()) < SHORTEST:
            raise Refused(f"A text to erase needs at least {SHORTEST} characters.")
        if ERASED in self.folded:
            raise Refused(
                f"No search goes past an {ERASED} mark. Erase the text on each side of it by itself."
            )
        self._inside_words = inside_words
        unescaped, bare = fold(unescape(text)), self.folded.strip(_AROUND_A_SENTENCE)
        self._forms = {self.folded, unescaped} if len(unescaped) > SHORTEST else {self.folded}
        self._bare = bare if len(bare) >= SHORTEST_PIECE and bare != self.folded else ""
        self._near = Near(self.folded)
        self._spared: set[str] = set()

    def spare(self, original: str) -> list[str]:
        """Returns the near matches that stay in a text which was made from no other.

        A short form that it has is no cut copy ("Christian", of "Christiane"), so that stays everywhere.
        """
        staying: list[str] = []
        for part in self.from_original(original).split(ERASED):
            for reading in readings(part):
                short = list(self._near.shortened(reading.text))
                self._spared.update(letters_of(reading.text[start:end]) for start, end in short)
                spans = (*short, *self._longer_words(reading.text))
                staying += (part[slice(*reading.source(*span))] for span in spans)
        return staying

    def from_original(self, body: str) -> str:
        """For what nothing has cut short."""
        return cut(body, self._wholes)

    def from_said(self, body: str) -> str:
        """For a message, which may repeat the text without its start or its end."""
        return cut(body, lambda part: (*self._wholes(part), *self._shortened(part)))

    def from_copy(self, body: str) -> str:
        return cut(body, self._copies)

    def near_copies(self, body: str, *, is_copy: bool) -> Iterator[str]:
        """What goes from the body, other than the text itself."""
        for part in cut(body, self._exact).split(ERASED):
            spans = self._copies(part) if is_copy else (*self._wholes(part), *self._shortened(part))
            reached = 0
            for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
                if start >= reached:
                    reached = end
                    yield part[start:end]

    def _copies(self, body: str) -> tuple[Span, ...]:
        return (*self._wholes(body), *self._shortened(body), *self._pieces(body))

    def _exact(self, body: str) -> Iterator[Span]:
        for reading in readings(body):
            yield from self._fitting(reading, _spans(self._forms, reading.text))

    def _wholes(self, body: str) -> Iterator[Span]:
        forms = self._forms | {self._bare} if self._bare else self._forms
        for reading in readings(body):
            yield from self._fitting(reading, _spans(forms, reading.text))
            yield from self._fitting(reading, self._near.repunctuated(reading.text))

    def _shortened(self, body: str) -> Iterator[Span]:
        for reading in readings(body):
            for start, end in self._near.shortened(reading.text):
                if letters_of(reading.text[start:end]) not in self._spared:
                    yield reading.source(start, end)

    def _fitting(self, reading: Reading, spans: Iterator[Span]) -> Iterator[Span]:
        for start, end in spans:
            if (
                self._may_start(reading.text, start)
                and self._may_end(reading.text, end)
                and reading.is_whole(end)
            ):
                yield reading.source(start, end)

    def _may_start(self, text: str, place: int) -> bool:
        return self._is_free(text, place) or starts_a_word(text, place)

    def _may_end(self, text: str, place: int) -> bool:
        return self._is_free(text, place) or ends_a_word(text, place)

    def _is_free(self, text: str, place: int) -> bool:
        """Letters that are glued to a code leave it the same code. One more digit makes it another."""
        return self._inside_words or (self._near.is_code and not text[place - 1 : place + 1].isdigit())

    def _longer_words(self, text: str) -> Iterator[Span]:
        place = 0
        while (found := text.find(self.folded, place)) >= 0:
            start, place = found, found + len(self.folded)
            most = place + SHOWN_OF_A_WORD
            while start > found - SHOWN_OF_A_WORD and not ends_a_word(text, start):
                start -= 1
            while place < most and not ends_a_word(text, place):
                place += 1
            if place - start > len(self.folded):
                yield start, place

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
        if closed and wanted[:SHORTEST_PIECE] in (tail := text[-size:]):
            kept = overlap(tail, wanted)
            if kept >= SHORTEST_PIECE and self._may_start(text, len(text) - kept):
                yield len(text) - kept, len(text)
        if opened and wanted[-SHORTEST_PIECE:] in (head := text[:size]):
            kept = overlap(head[::-1], wanted[::-1][: len(head)])
            if kept >= SHORTEST_PIECE and self._may_end(text, kept):
                yield 0, kept


def _spans(forms: set[str], text: str) -> Iterator[Span]:
    return ((start, start + len(form)) for form in forms for start in places(form, text))
