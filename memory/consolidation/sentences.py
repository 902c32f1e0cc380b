"""Cuts a text into sentences. They become quotes, so where an end is in doubt there is no cut."""

import re

from kairo_core.text.words import STOP_WORDS

# A name follows these, whatever it looks like: "Dr. So".
_TITLE_LIST = "dr dra mr mrs ms mx prof st sr sra srta hr fr mme mlle rev sgt capt lt col gen"
TITLES = frozenset(_TITLE_LIST.split())
_SHORTENED_LIST = "approx apt ave ca cap dept esp etc excl ext incl max min no oz ref tab tel vol"
SHORTENED = frozenset(_SHORTENED_LIST.split())
# A word with a capital that is no longer than this may be shortened too.
SHORT = 4
LOOK = 40

_GAP = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])\s*|\n\s*")
_LAST_WORD = re.compile(r"[\w.]*$")
_FIRST_WORD = re.compile(r"\w*")
_NO_VOWEL = re.compile(r"\d*[b-df-hj-np-tv-xz]+|\d{1,2}", re.IGNORECASE)
_ITEM = re.compile(r"(?:[-*•]|\d+[.)])\s")


def sentences(text: str) -> list[str]:
    text, start, found = text.strip(), 0, []
    for gap in _GAP.finditer(text):
        before = text[max(start, gap.start() - LOOK) : gap.start()].rstrip()
        after = text[gap.end() : gap.end() + LOOK]
        if before and _ends(before, gap[0], after, uses_capitals=not text[start].islower()):
            found.append(text[start : gap.start()].rstrip())
            start = gap.end()
    return [*found, text[start:]] if text[start:] else found


def _ends(before: str, gap: str, after: str, *, uses_capitals: bool) -> bool:
    if before.endswith(("?", "？", "。", "！")):
        return True
    if before.endswith((":", ",", "：", "，")) or (_ITEM.match(after) and not before.endswith((".", "!"))):
        return False
    if gap.count("\n") > 1:
        return True
    if uses_capitals and after[:1].islower():
        return False
    if not before.endswith("."):
        return True
    word, following = _LAST_WORD.findall(before[:-1])[0], _FIRST_WORD.findall(after)[0]
    if word.casefold() in TITLES:
        return False
    opens = following[:1].isupper() and following.casefold() in STOP_WORDS
    return opens or not _may_be_shortened(word)


def _may_be_shortened(word: str) -> bool:
    return (
        len(word) == 1
        or "." in word
        or word.casefold() in SHORTENED
        or (word[:1].isupper() and len(word) <= SHORT)
        or _NO_VOWEL.fullmatch(word) is not None
    )
