"""Whether a line tells a fact.

Shared words only decide what a prompt leaves out or marks. No record changes by them but at the owner's word.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from kairo_core.text.quotes import holds_quote
from kairo_core.text.words import terms
from memory.currency.lines import LONGEST_FACT, Line, Voice
from memory.models import USER

# A retelling has this share of a fact's words, with names and numbers counted twice.
RETOLD_SHARE = 0.6
# Up to this weight, a fact's words turn up by chance: "has a dog", "likes tea".
SLIGHT = 2
# Up to this many terms, a text is a phrase and not a story.
FEW_TERMS = 3

_NAME = re.compile(r"(?<=[^.!?\s] )[^\W\d_]\w*|\w*\d\w*")
# A date, a year or a round amount belongs to many facts.
_COMMON_NUMBER = r"(?!\d{4}-\d\d(?:-\d\d)?$|\d\d?[.-]\d\d?[.-]\d{2,4}$|(?:19|20)\d\d$|\d+00[a-z]*$)"
# Such as a password or a serial. It gives a fact away by itself.
_CODE = re.compile(_COMMON_NUMBER + r"(?=(?:\D*\d){3}).{6,}")
# Such as a PIN. It gives a fact away in an answer.
_NUMBER = re.compile(_COMMON_NUMBER + r"\d{4,}")
# "My sister Ines" says whom a fact is about, and is in much else that is said of her.
_NAMED_SUBJECT = re.compile(r"(?:(?i:my|our|the user['’]s) \w+,? )?(?:[A-Z]\w+,? )+")
_OF_THE_USER = re.compile(r"\b(?:you|your|user)\b", re.IGNORECASE)
_CLAUSE_BREAK = re.compile(
    r"""[.,;!?"“”()]|\b(?:that|and|but|because|since|so|when|if|I|we|my|our|ich|je|yo|eu|io|ik|я)\b(?:['’]\w+)?""",
    re.IGNORECASE,
)
_SOMEONE_ELSE = re.compile(r"\b(?:he|she|they|his|her|their)\b", re.IGNORECASE)
_FILLERS = frozenset(terms("user yes oh well remember please actually really still currently always"))


@dataclass(frozen=True)
class Wording:
    """One way to put a fact."""

    text: str

    @cached_property
    def weights(self) -> dict[str, int]:
        """By term, in the text's order."""
        if len(self.text) > LONGEST_FACT:
            return {}
        words = (word for word in _NAME.findall(self.text) if not word.islower() or not word.isalpha())
        names = set(terms(" ".join(words)))
        return {term: 1 + (term in names) for term in terms(self.text) if term != USER}

    @cached_property
    def codes(self) -> frozenset[str]:
        return frozenset(filter(_CODE.fullmatch, self.weights))

    def clues(self, spread: Mapping[str, int]) -> set[str]:
        """The least `spread` terms, of which whatever tells it has at least one."""
        clues, rest = {*self.codes, *filter(_NUMBER.fullmatch, self.weights)}, self._weight
        for term in sorted(self.weights, key=spread.__getitem__):
            if rest >= RETOLD_SHARE * self._weight:
                clues.add(term)
                rest -= self.weights[term]
        return clues

    def is_in(self, line: Line, paragraph: str, found: frozenset[str]) -> bool:
        if not (shared := found.intersection(self.weights)):
            return False
        if line.voice is Voice.RETELLING:
            return self._is_retold(line, paragraph, found, shared)
        # A record may differ from a fact in a small word that matters, such as "before".
        return self.is_stated(paragraph, found, verbatim=line.voice is Voice.RECORD)

    def is_stated(self, text: str, found: frozenset[str], *, verbatim: bool = False) -> bool:
        """Whether `text`, with the terms `found`, has all its words in a row, and of nobody else."""
        if not found.isdisjoint(self.codes):
            return True
        if not (self.weights and found.issuperset(self.weights)):
            return False
        if len(self.weights) == len(self.text.split()) == 1 and found != self.weights.keys():
            return False
        in_a_row = holds_quote(text, self.text) or (
            not verbatim and len(self.weights) > 1 and _spaced(self.text) in _spaced(text)
        )
        return in_a_row and (len(self.weights) > FEW_TERMS or self._opens_a_clause(text))

    @cached_property
    def _weight(self) -> int:
        return sum(self.weights.values())

    def _is_retold(self, line: Line, paragraph: str, found: frozenset[str], shared: frozenset[str]) -> bool:
        brought = shared - line.asked_terms
        if not shared.isdisjoint(self.codes) or any(map(_NUMBER.fullmatch, brought)):
            return True
        held = shared | line.asked_terms.intersection(self.weights)
        if sum(map(self.weights.__getitem__, held)) < RETOLD_SHARE * self._weight:
            return False
        if self._weight <= SLIGHT and len(found) > FEW_TERMS and not _OF_THE_USER.search(paragraph):
            return False
        subject = _NAMED_SUBJECT.match(self.text)
        if subject and len(held) < len(self.weights) and held.issubset(terms(subject[0])):
            return False
        return (
            bool(brought)
            or holds_quote(paragraph, self.text)
            or self.is_stated(line.asked[:LONGEST_FACT], line.asked_terms)
        )

    def _opens_a_clause(self, text: str) -> bool:
        """Not so "lives in Leeds" in "Ana lives in Leeds"."""
        opening = next(iter(self.weights))
        # A break may cut the term, as in "v1.2", or be the term, as "ich" is.
        if opening not in terms(_CLAUSE_BREAK.sub(" ", self.text)):
            return True
        for clause in _CLAUSE_BREAK.split(text):
            words = clause.split()
            lead = list(takewhile(lambda word: opening not in terms(word), words))
            before = " ".join(lead)
            is_another = _SOMEONE_ELSE.search(before) and not _SOMEONE_ELSE.search(self.text)
            if lead != words and _FILLERS.issuperset(terms(before)) and not is_another:
                return True
        return False


def _spaced(text: str) -> str:
    return f" {' '.join(term for term in terms(text) if term != USER)} "
