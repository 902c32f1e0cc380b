"""Brings a careless message to the plain spelling that the gate's rules are written in."""

import re
from collections.abc import Iterator
from functools import lru_cache
from string import ascii_lowercase

_SHORTHAND = """
    u:you ya:you yu:you yuo:you yo:you ur:your r:are wat:what wut:what wht:what wot:what whta:what wha:what
    wats:what_is whats:what_is wuts:what_is whos:who_is wheres:where_is whens:when_is whatd:what_did
    whered:where_did whod:who_did whend:when_did howd:how_did didja:did_you didya:did_you whatcha:what_you
    whatve:what_have dya:do_you dyou:do_you ive:i_have youve:you_have weve:we_have youd:you_had wed:we_had
    im:i_am youre:you_are didn:didnt dint:didnt didint:didnt havnt:havent abt:about bout:about abut:about
    abot:about wen:when wich:which whch:which wer:were wuz:was ws:was wa:was dat:that tht:that da:the th:the
    sed:said sayd:said sd:said tel:tell tld:told tole:told gav:gave giv:give gve:give hav:have hv:have
    rmb:remember rmbr:remember rember:remember remeber:remember rememba:remember remmember:remember
    recal:recall remid:remind remnd:remind rec:recommend recd:recommended recced:recommended
    recs:recommendations convo:conversation convos:conversations agian:again agn:again agin:again
    b4:before yday:yesterday ystrdy:yesterday wk:week wks:weeks lst:last prev:previous evr:ever dd:did
    di:did cn:can pls:please plz:please cuz:because coz:because bc:because cos:because gimme:give_me
    lemme:let_me dunno:dont_know idk:i_dont_know smth:something sth:something n:and cannot:cant
    talkin:talking sayin:saying tellin:telling chattin:chatting askin:asking tlk:talk frgot:forgot
"""
SHORTHAND = {
    short: full.replace("_", " ") for short, full in (pair.split(":") for pair in _SHORTHAND.split())
}
# Any slip in a long word is mended. A short one has real words for neighbours, so only swaps and doubles are.
_LONG = """
    remember mention mentioned mentioning recommend recommended recommendation suggest suggested suggestion
    discuss discussed discussing conversation conversations yesterday earlier previous previously decided
    explained described
"""
_SHORT = """
    what which when where did didnt said say tell told about talk talked talking remind recall again the that
    you gave give sent was were have last week decide asked ever forgot still thing
"""
_REAL_WORDS = (
    "saw suggests discus decides decider derided mentions remembers recommends precious earliest tow"
)

_NOT_PROSE = re.compile(
    r"```.*?(?:```|\Z)|`[^`\n]*`|^[ \t]*(?:>|#|//|--\s)[^\n]*|^(?: {4}|\t)[^\n]*|https?://\S+",
    re.DOTALL | re.MULTILINE,
)
_QUOTED = re.compile(r"[\"“«]([^\"“”«»]*)[\"”»]|(?<!\w)['‘]((?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,300})['’](?!\w)")
_SOMEONE = re.compile(r"\b(?:i|you|u|we|me|my|our)\b", re.IGNORECASE)
_SENTENCE = re.compile(r"(?:[^.!?\n…]|\.(?=\w)|\.{2,}|…)+[.!?]*")
_PIECE = re.compile(r"\w+(?:(?:[-./]|['’`´])\w+)*|[?,;:(…—–]|\.{2,}| - ")
_APOSTROPHE = re.compile("['’`´]")
_NEGATED = re.compile(r"\b(did|have|do|can|was|were) not\b")


def prose_of(text: str) -> str:
    """The same length, with blanks for code and for quotations in which someone else is "I" or "you"."""
    text = _NOT_PROSE.sub(lambda found: " " * len(found[0]), text)
    return _QUOTED.sub(lambda found: " " * len(found[0]) if _SOMEONE.search(found[0]) else found[0], text)


def sentences(text: str) -> Iterator[re.Match[str]]:
    return (found for found in _SENTENCE.finditer(text) if not found[0].isspace())


def plain(sentence: str) -> str:
    """Lower-case words with a space after each. Any pause is a comma, and only a question mark ends it."""
    words = [_word(piece) for piece in _PIECE.findall(sentence.lower())]
    return _NEGATED.sub(
        lambda found: f"{found[1].removesuffix('n')}nt", "".join(f"{word} " for word in words)
    )


def slips(word: str) -> set[str]:
    """The word with two letters swapped, or a letter doubled or undoubled."""
    cuts = [(word[:at], word[at:]) for at in range(len(word))]
    swapped = {left + right[1] + right[0] + right[2:] for left, right in cuts if right[1:]}
    doubled = {left + right[0] + right for left, right in cuts}
    return (swapped | doubled | {left + right[1:] for left, right in cuts if left[-1:] == right[0]}) - {word}


def edits(word: str) -> set[str]:
    """Its slips, and the word with any one letter added, dropped or changed."""
    cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    letters = ("", *ascii_lowercase)
    changed = {left + new + rest for left, right in cuts for new in letters for rest in (right, right[1:])}
    return (slips(word) | changed) - {word}


def _word(piece: str) -> str:
    if not piece[0].isalnum():
        return "?" if piece == "?" else ","
    bare = _APOSTROPHE.sub("", piece)
    if bare != piece and bare == "id":
        return "i had"
    if mended := SHORTHAND.get(bare) or _mendings().get(bare):
        return mended
    # A possessive keeps its apostrophe, by which the stemmer knows it.
    return _APOSTROPHE.sub("'", piece) if bare != piece and not bare.endswith("nt") else bare


@lru_cache(maxsize=1)
def _mendings() -> dict[str, str]:
    long, short = _LONG.split(), _SHORT.split()
    near = {wrong: word for word in long for slip in slips(word) for wrong in slips(slip)}
    near |= {wrong: word for word in long for wrong in edits(word)}
    near |= {wrong: word for word in short for wrong in slips(word)}
    right = {*long, *short, *_REAL_WORDS.split()}
    return {wrong: word for wrong, word in near.items() if wrong not in right}
