"""Reads an English statement as claims: what each is about, and whether it is asserted or denied."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from kairo_core.text.words import terms

# Past this a text is prose, and no longer a claim.
MOST_CHARS = 1000
SELF, NUMBER = "<self>", "<number>"

# On each line, the words before the bar mean much the same, and those after it mean the opposite.
_OPPOSITES = """
    like love enjoy adore fond | dislike hate detest loathe despise
    good | bad
    better best | worse worst
    safe harmless | dangerous unsafe harmful risky
    reliable dependable | unreliable
    trust trustworthy | distrust mistrust untrustworthy
    honest truthful | dishonest untruthful
    true correct accurate | false incorrect inaccurate untrue
    allow permit acceptable okay ok fine | forbid forbidden prohibit ban unacceptable wrong
    possible | impossible
    necessary required mandatory | unnecessary optional
    important matter | unimportant
    easy simple | hard difficult
    fast quick | slow
    cheap inexpensive | expensive
    increase raise rise | decrease lower reduce
    improve | worsen
    help helpful useful | useless unhelpful
    succeed success | fail failure
    accept | reject
    agree | disagree
    support | oppose
    open | closed shut
    alive | dead
    married | unmarried
    employed | unemployed
    happy | unhappy sad
    healthy | unhealthy
    able | unable
    available | unavailable
    legal | illegal
    public | private
    early | late
    hot | cold
    big large | small
    long lengthy | short brief
    high | low
    strong | weak
    quiet | noisy loud
    patient | impatient
    polite | rude impolite
    careful | careless
"""
_DENYING = """
    not no never cannot nobody nothing none neither without avoid avoids refuse refuses refused rarely seldom
    hardly stopped quit lacks dont doesnt didnt isnt cant wont
"""
_ALWAYS = frozenset({"always", "every", "all", "everyone", "everything"})
_FILLERS = "really actually usually generally often anymore longer still anything anyone quite truly please"
# A thing has one of each of these at a time.
_RANGES = {
    "day": "monday tuesday wednesday thursday friday saturday sunday",
    "month": "january february march april june july august september october november december",
    "colour": "red orange yellow green blue purple pink brown black white grey silver",
    "side": "north south east west",
}
_NUMBERS = "two three four five six seven eight nine ten eleven twelve"

_CLAUSE_END = re.compile(r"[.!?](?:\s|$)|[;\n]|\b(?:but|because|although|whereas)\b")
# A wish, a condition or a past habit says nothing of what is so now.
_UNASSERTED = re.compile(r"\b(?:if|unless|might|would|used to|(?:wants?|hopes?|plans?) to)\b")
_CANNOT_STAND = re.compile(r"\b(?:can't|cannot) (?:stand|bear)\b")
_RANKING = re.compile(r".*\bprefers? (.+) (?:to|over) |(.+?) (?:is|are|matters?) (?:more|\w+er)\b.*than ")
_WORD = re.compile(r"\w+(?:[-.:,']\w+)*")
_VERB = frozenset({"is", "are", "was", "were", "am", "has", "have", "had"})
# One that opens with a deed, or has one after a short subject, tells of what can happen again.
_EVENT = re.compile(
    r"\W*(?:(?!(?:is|are|was|were|am|be|been)\b)[\w']+ ){0,3}"
    r"(?!(?:died|graduated|married|retired|founded|started|opened|hundred)\b)"
    r"(?:\w+[^\We]ed|ran|went|saw|met|bought|sold|paid|sent|took|made|ate|wrote|won|got|did|spent)\b"
)
# "Check boiler 5" names a thing. A quantity follows a verb or a small word, or has its unit after it.
_LABEL = re.compile(r"\b(?P<noun>[^\W\d]+) #?(?P<number>\d\w*)\b(?![.,:]\d| ?%| \w+s\b)")
_ONLY_ONE = re.compile(
    r"(.+\b(?:lives? in|born in|name is|is called|is named|married to|capital of .+ is|favou?rite \w+ is)) (.+)"
)


def _senses() -> dict[str, tuple[str, bool]]:
    senses: dict[str, tuple[str, bool]] = {}
    for line in _OPPOSITES.strip().splitlines():
        alike, opposite = (terms(side) for side in line.split("|"))
        senses |= dict.fromkeys(alike, (alike[0], False)) | dict.fromkeys(opposite, (alike[0], True))
    return senses


_SENSES = _senses()
_DENIALS, _SKIPPED = frozenset(_DENYING.split()), frozenset(_FILLERS.split()) | _ALWAYS
_RANGE_OF = {term: f"<{name}>" for name, words in _RANGES.items() for term in terms(words)}
_DIGITS = {word: str(number) for number, word in enumerate(_NUMBERS.split(), 2)}


# What a claim gives a single value to, and that value: ("boiler", "<number>", "year", "old"), {"12"}.
Measure = tuple[tuple[str, ...], frozenset[str]]


@dataclass(frozen=True, slots=True)
class Claim:
    topic: tuple[str, ...]
    denied: bool
    universal: bool
    measure: Measure | None


def claims_in(text: str) -> Iterator[Claim]:
    plain = text[:MOST_CHARS].casefold().replace("\u2019", "'")
    for clause in _CLAUSE_END.split(_CANNOT_STAND.sub("hate", plain)):
        if not _UNASSERTED.search(clause) and (claim := _claim(clause)).topic:
            yield claim


def _claim(clause: str) -> Claim:
    topic: list[str] = []
    words = _WORD.findall(clause)
    denied, predicate = False, 2
    for word in words:
        found, flips = _read(word)
        # The user's wife is not the user.
        if found and (word == "my" or word.endswith("'s")):
            found = (f"{found[-1]}'s",)
        denied ^= flips
        topic += found
        if word in _VERB:
            predicate = min(predicate, len(topic))
    measure = _ranking(clause, topic) or _named_value(clause) or _ranged_value(clause, topic, predicate)
    return Claim(tuple(topic), denied, not _ALWAYS.isdisjoint(words), None if denied else measure)


@lru_cache(maxsize=50_000)
def _read(word: str) -> tuple[tuple[str, ...], bool]:
    """A word's terms, and whether it turns the claim round."""
    if word in _DENIALS or word.endswith("n't"):
        return (), True
    if word in _SKIPPED:
        return (), False
    if word.partition("'")[0] in ("i", "me", "my", "myself"):
        return (SELF,), False
    if word[0].isdigit() or word in _DIGITS:
        return (_DIGITS.get(word, word.replace(",", "")),), False
    found = terms(word)
    if len(found) == 1 and found[0] in _SENSES:
        sense, flips = _SENSES[found[0]]
        return (sense,), flips
    return tuple(found), False


def _ranking(clause: str, topic: list[str]) -> Measure | None:
    """Of two things that are compared, only one comes first."""
    if not (match := _RANKING.match(clause)):
        return None
    return ("<ranking>", *sorted(topic)), frozenset({" ".join(terms(match[1] or match[2]))})


def _named_value(clause: str) -> Measure | None:
    if not (match := _ONLY_ONE.match(clause)):
        return None
    about = tuple(term for word in _WORD.findall(match[1]) for term in _read(word)[0])
    return (about, value) if (value := frozenset(terms(match[2]))) else None


def _ranged_value(clause: str, topic: list[str], predicate: int) -> Measure | None:
    """The last number, day or colour. One in the subject, as in "room 4 is cold", only says which thing."""
    if _SENSES["like"][0] in topic:
        return None  # One can like red and blue.
    if not any(term[0].isdigit() or term in _RANGE_OF for term in topic) or _EVENT.match(clause):
        return None
    labels = _labels(clause)
    for place in range(len(topic) - 1, max(predicate, 1) - 1, -1):
        term = topic[place]
        if term not in labels and (scale := NUMBER if term[0].isdigit() else _RANGE_OF.get(term)):
            return (*topic[:place], scale, *topic[place + 1 :]), frozenset({term})
    return None


def _labels(clause: str) -> set[str]:
    """After "is" or "has", as in "Ann is in room 5", a label is the very thing that is claimed."""
    return {
        found["number"]
        for found in _LABEL.finditer(clause)
        if terms(found["noun"])
        and not found["noun"].endswith("s")
        and _VERB.isdisjoint(clause[: found.start()].split())
    }
