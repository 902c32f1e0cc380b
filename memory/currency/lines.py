"""A line of the past."""

from dataclasses import dataclass, replace
from datetime import datetime
from enum import Enum, auto
from functools import cached_property
from typing import Self
from uuid import UUID

from kairo_core.text.words import terms
from memory.models import ASSISTANT, Kind, Memory

FACTS = (Kind.NOTE, Kind.BELIEF, Kind.ENTITY_MODEL)
# A longer text says too much for its words to mark it out.
LONGEST_FACT = 400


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
    enclosure: UUID | None = None

    @classmethod
    def of(cls, memory: Memory, text: str | None = None) -> Self:
        if memory.kind == Kind.RAW:
            ref, voice = memory.origin or memory.ref, voice_of(memory.speaker)
        else:
            is_record = memory.kind in FACTS or memory.origin.startswith("field:")
            ref, voice = memory.ref, Voice.RECORD if is_record else Voice.RETELLING
        shown = memory.full_text if text is None else text
        origin = memory.origin.partition("#")[0]
        return cls(
            ref, shown, voice, memory.said_at, origin, messages_under(memory), enclosure=memory.enclosure
        )

    def answering(self, question: str, asked: str) -> Self:
        return replace(self, question=question, asked=asked)

    @cached_property
    def paragraphs(self) -> list[tuple[str, frozenset[str]]]:
        return [(paragraph, frozenset(terms(paragraph))) for paragraph in self.text.split("\n")]

    @cached_property
    def asked_terms(self) -> frozenset[str]:
        return frozenset(terms(self.asked[:LONGEST_FACT]))


def voice_of(speaker: str) -> Voice:
    return Voice.RETELLING if speaker == ASSISTANT else Voice.PERSON


def messages_under(memory: Memory) -> tuple[str, ...]:
    return tuple(ref for ref in memory.derived_from if ref.startswith("message:"))
