"""Unicode's normal forms, at a cost that stacked accents cannot make quadratic."""

import re
import unicodedata
from functools import partial
from typing import Literal

Form = Literal["NFC", "NFD", "NFKC", "NFKD"]

# Python orders a letter's marks by insertion. That is quick for this many, and for any number that are in order.
FEW_MARKS = 32
# No mark is a word character, but two half-width kana signs are, and they decompose into marks.
_STACK = re.compile(rf"(?:[^\w\x00-\x7f]|[\uff9e\uff9f]){{{FEW_MARKS},}}+")
_MARKS_IN_A_ROW = re.compile(rb"[^\x00]{2,}")


def normalize(form: Form, text: str) -> str:
    """Exactly what `unicodedata.normalize` gives. The word index depends on that."""
    if text.isascii():
        return text
    apart: Form = "NFKD" if "K" in form else "NFD"
    return unicodedata.normalize(form, _STACK.sub(partial(_in_order, apart), text))


def _in_order(apart: Form, stack: re.Match[str]) -> str:
    given = stack[0]
    pieces = (given[start : start + FEW_MARKS] for start in range(0, len(given), FEW_MARKS))
    characters = list("".join(unicodedata.normalize(apart, piece) for piece in pieces))
    for marks in _MARKS_IN_A_ROW.finditer(bytes(map(unicodedata.combining, characters))):
        place = slice(*marks.span())
        characters[place] = sorted(characters[place], key=unicodedata.combining)
    return "".join(characters)
