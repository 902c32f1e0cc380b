"""Where one folded text stands in another. Each search is linear, however much either text repeats itself."""

import re
import unicodedata
from collections.abc import Iterator

from kairo_core.text.words import is_bigram

# Folding spells a Hangul syllable in these.
_JAMO = re.compile("[\u1100-\u11ff]")
# Hebrew and Arabic write "and", "in", "to" and the like as the first letters of the next word.
_CLITICS = re.compile(r"(?<!\w)(?:[ובכלמשה]{1,3}(?=[א-ת])|[وف]?[بكل]?(?=[ء-ي]))")
_MOST_CLITICS = 3


def places(wanted: str, text: str) -> Iterator[int]:
    """Overlapping ones too."""
    size, start = len(wanted), text.find(wanted)
    while start >= 0:
        yield start
        step = text.find(wanted, start + 1) - start
        if 0 < step <= size // 2:
            # `wanted` repeats at this step, so each further place needs only one more round of it.
            last_round = wanted[-step:]
            while text.startswith(last_round, start + step + size):
                start += step
                yield start
        start += step


def overlap(text: str, wanted: str) -> int:
    """The length of the longest start of `wanted` with which `text` ends."""
    joined = [*wanted[: len(text)], None, *text]
    borders = [0] * len(joined)
    for place in range(1, len(joined)):
        size = borders[place - 1]
        while size and joined[size] != joined[place]:
            size = borders[size - 1]
        borders[place] = size + (joined[size] == joined[place])
    return borders[-1]


def is_mark(character: str) -> bool:
    """An accent or a vowel sign. A variation selector only chooses a glyph."""
    return unicodedata.category(character)[0] == "M" and not "\ufe00" <= character <= "\ufe0f"


def starts_a_word(text: str, place: int) -> bool:
    if ends_a_word(text, place):
        return True
    starts = range(max(place - _MOST_CLITICS, 0), place)
    return any((found := _CLITICS.match(text, start)) and found.end() >= place for start in starts)


def ends_a_word(text: str, place: int) -> bool:
    """Letters and digits are words apart, as in "pin4821". A script without spaces may break anywhere."""
    if place in (0, len(text)):
        return True
    before, after = place - 1, text[place]
    if is_bigram(after) or _JAMO.match(after):
        return True
    if is_mark(after) or not after.isalnum():
        return not is_mark(after)
    while before and is_mark(text[before]):
        before -= 1
    last = text[before]
    return (
        not last.isalnum() or last.isdigit() != after.isdigit() or is_bigram(last) or bool(_JAMO.match(last))
    )
