"""A line of the past, and whether it tells a fact.

Shared words only decide what a prompt leaves out or marks. No record changes by them but at the owner's word.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime
from enum import Enum, auto
from functools import cached_property
from typing import Self

from kairo_core.text.quotes import holds_quote
from kairo_core.text.words import terms
from memory.models import ASSISTANT, USER, Kind, Memory

FACTS = (Kind.NOTE, Kind.BELIEF, Kind.ENTITY_MODEL)
# A retelling has this share of a fact's words, with names and numbers counted twice.
RETOLD_SHARE = 0.6
# A longer text says too much for its words to mark it out.
LONGEST_FACT = 400
_NAME = re.compile(r"(?<=[^.!?\s] )[^\W\d_]\w*|\w*\d\w*")
_WORD = re.compile(r"[\w+-]+")
# Such as a password or a serial. It gives a fact away by itself.
_CODE = re.compile(r"(?=(?:\D*\d){3}).{6,}")


class Voice(Enum):
    PERSON = auto()
    # The model's: an answer, an episode, a summary.
    RETELLING = auto()
    # A note, a belief or a field.
    RECORD = auto()


@dataclass(frozen=True)
class Line:
    ref: str
    text: str
    voice: Voice
    said_at: datetime
    # What it is a copy of, or the answer that wrote it.
    origin: str = ""
    sources: tuple[str, ...] = ()
    # For an answer, the message that it answers and the words of that.
    question: str = ""
    asked: str = ""

    @classmethod
    def of(cls, memory: Memory, text: str | None = None) -> Self:
        if memory.kind == Kind.RAW:
            ref, voice = memory.origin or memory.ref, voice_of(memory.speaker)
        else:
            is_record = memory.kind in FACTS or memory.origin.startswith("field:")
            ref, voice = memory.ref, Voice.RECORD if is_record else Voice.RETELLING
        shown = memory.full_text if text is None else text
        return cls(ref, shown, voice, memory.said_at, memory.origin.partition("#")[0], messages_under(memory))

    def answering(self, question: str, asked: str) -> Self:
        return replace(self, question=question, asked=asked)

    @cached_property
    def paragraphs(self) -> list[tuple[str, frozenset[str]]]:
        return [(paragraph, frozenset(terms(paragraph))) for paragraph in self.text.split("\n")]

    @cached_property
    def asked_terms(self) -> frozenset[str]:
        return frozenset(terms(self.asked[:LONGEST_FACT]))


@dataclass(frozen=True)
class Wording:
    """One way to put a fact."""

    text: str

    @cached_property
    def weights(self) -> dict[str, int]:
        if len(self.text) > LONGEST_FACT:
            return {}
        names = {
            term
            for word in _NAME.findall(self.text)
            if not word.islower() or not word.isalpha()
            for term in terms(word)
        }
        return {term: 1 + (term in names) for term in terms(self.text) if term != USER}

    @cached_property
    def codes(self) -> frozenset[str]:
        return frozenset(filter(_CODE.fullmatch, self.weights))

    def is_in(self, line: Line, paragraph: str, found: frozenset[str]) -> bool:
        if not (shared := found.intersection(self.weights)):
            return False
        if not shared.isdisjoint(self.codes) or holds_quote(paragraph, self.text):
            return True
        # A person's own words may differ from a fact in one that matters. An answer only repeats.
        return (
            line.voice is Voice.RETELLING
            and bool(shared - line.asked_terms)
            and self.is_among(found | line.asked_terms)
        )

    def is_among(self, found: Collection[str]) -> bool:
        held = sum(weight for term, weight in self.weights.items() if term in found)
        return held >= RETOLD_SHARE * sum(self.weights.values()) > 0


def voice_of(speaker: str) -> Voice:
    return Voice.RETELLING if speaker == ASSISTANT else Voice.PERSON


def messages_under(memory: Memory) -> tuple[str, ...]:
    return tuple(ref for ref in memory.derived_from if ref.startswith("message:"))


def every_word(text: str) -> frozenset[str]:
    """Stop words too, since "before" and "after" are."""
    return frozenset(_WORD.findall(text.casefold()))
