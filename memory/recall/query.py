"""Reads a query: its terms, whose words it is after, the time it names and the sort of answer it wants."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from functools import lru_cache
from typing import Self

import numpy as np

from kairo_core.dates.periods import Period, period_in
from kairo_core.text.words import content_words, terms
from memory.embedding import Embedder, vector_of
from memory.embedding.model import Vector
from memory.models.choices import ASSISTANT, USER
from memory.reading import Need

NO_ONE = -1
MOST_TERMS = 64  # a passage's matches are the bits of one integer
# How much of the exchange before it a follow-up takes on: terms of the message, and characters of the answer.
MOST_EARLIER, ANSWER_CHARS = 12, 80

_ME = re.compile(r"\b(?:i|my|me|mine|myself)\b", re.IGNORECASE)
_YOU = re.compile(r"\b(?:you|your|yours)\b", re.IGNORECASE)
# "Do you remember", "can you tell me" and "did I tell you" are ways to ask, and say nothing of who spoke.
_ASKING = re.compile(
    r"\b(?:(?:can|could|would|will|thank|tell|told|to|with|gave|read|ask|asked|showed|sent) you"
    r"|you (?:remember|recall|know|think|have any)|(?:remind|tell|give|show|help) me)\b",
    re.IGNORECASE,
)
_YOU_SAID = re.compile(
    r"\b(?:did you|you(?:'ve| have| had)? (?:\w+[^\We]ed|said|told|gave|wrote|made|came|sent))\b",
    re.IGNORECASE,
)
_WE_SAID = re.compile(
    r"\bwe (?:\w+ )?(?:discuss|talk|spoke|decide|agree)|\bour (?:\w+ )?(?:chat|conversation|discussion)",
    re.IGNORECASE,
)
_WORD = re.compile(r"([^\W\d_]+)(['\u2019]s\b)?")
CUES = {
    "when": re.compile(
        r"\bwhen\b|\bhow long\b|\b(?:what|which) (?:year|month|day|date|time)\b", re.IGNORECASE
    ),
    "count": re.compile(r"\bhow (?:many|much|long|old|often)\b", re.IGNORECASE),
    "name": re.compile(r"\b(?:where|who|which|names?|called)\b", re.IGNORECASE),
    "opinion": re.compile(r"\b(?:why|feels?|think|say|describe|how (?:does|did))\b", re.IGNORECASE),
    "habit": re.compile(r"\b(?:has|have|are)\b", re.IGNORECASE),
}


@dataclass(frozen=True, slots=True)
class Query:
    terms: list[str]
    name_terms: frozenset[str]  # those that name a speaker
    vector: Vector | None
    legible: bool  # the embedder reads its script
    speakers: list[int]  # whose words it is after, the likeliest first
    aside: int  # the assistant, unless its words are wanted
    need: Need
    period: Period | None
    cues: tuple[bool, ...]
    now: float

    def after(self, earlier: "Query", answer: str) -> Self:
        """Read together with the exchange before it, which says what "her" and "that" are."""
        words = list(
            dict.fromkeys([*self.terms, *earlier.terms[:MOST_EARLIER], *terms(answer[:ANSWER_CHARS])])
        )
        vector = None
        if self.vector is not None and earlier.vector is not None:
            vector = self.vector + earlier.vector
            vector /= np.linalg.norm(vector)
        speakers, period = self.speakers or earlier.speakers, self.period or earlier.period
        return replace(self, terms=words[:MOST_TERMS], vector=vector, speakers=speakers, period=period)


def read_query(
    text: str, speakers: Mapping[str, int], now: datetime, zone: tzinfo, embedder: Embedder | None
) -> Query:
    names = {word: code for speaker, code in speakers.items() for word in _name_words(speaker)}
    named = [word for word in content_words(text) if word in names]
    wanted = list(dict.fromkeys(names[word] for word in named))
    if not wanted and (role := _role(text)) and role in speakers:
        wanted = [speakers[role]]

    distinct = list(dict.fromkeys(terms(text)))
    if len(distinct) > MOST_TERMS:  # a long message makes its point at the start or at the end
        distinct = distinct[: MOST_TERMS // 2] + distinct[-MOST_TERMS // 2 :]
    gist = _in_first_person(text, set(named)) if named else text
    need, assistant = Need.of(gist, embedder), speakers.get(ASSISTANT, NO_ONE)
    return Query(
        terms=distinct,
        name_terms=frozenset(terms(" ".join(named))),
        vector=vector_of(embedder, gist) if embedder else None,
        legible=embedder is not None and embedder.reads(gist),
        speakers=wanted,
        aside=NO_ONE if assistant in wanted else assistant,
        need=need.of_the_past() if named else need,
        period=period_in(text, now, zone),
        cues=tuple(bool(cue.search(text)) for cue in CUES.values()),
        now=now.timestamp(),
    )


@lru_cache(maxsize=4096)
def _name_words(speaker: str) -> list[str]:
    return [] if speaker in (USER, ASSISTANT) else content_words(speaker)


def _role(text: str) -> str | None:
    if _YOU_SAID.search(text):
        return ASSISTANT
    if _WE_SAID.search(text):
        return None
    plain = _ASKING.sub(" ", text)
    if _ME.search(plain):
        return USER
    return ASSISTANT if _YOU.search(plain) else None


def _in_first_person(text: str, names: set[str]) -> str:
    """People do not name themselves, so a name would draw the vector to messages that merely greet them."""

    def pronoun(word: re.Match[str]) -> str:
        return word[0] if word[1].casefold() not in names else "my" if word[2] else "I"

    return _WORD.sub(pronoun, text)
