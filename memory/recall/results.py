from dataclasses import dataclass
from datetime import datetime
from enum import IntEnum
from uuid import UUID


class Shelf(IntEnum):
    """What a recall searches. It never mixes two, so the journal and documents come only when asked for."""

    MEMORIES = 0
    JOURNAL = 1
    DOCUMENTS = 2


@dataclass(frozen=True, slots=True)
class Hit:
    id: UUID
    kind: str
    text: str  # the memory's best passage
    score: float  # comparable only within one recall
    relevant: bool  # whether a turn should bring it
    said_at: datetime
    speaker: str
    origin: str
    external_id: str | None
    thread: UUID | None


@dataclass(frozen=True, slots=True)
class Recall:
    hits: list[Hit]
    degraded: str = ""  # why it ran on words alone, if it did


@dataclass(frozen=True, slots=True)
class Exclusion:
    """What is left out: one thread, from a position on."""

    thread: UUID | None = None
    from_position: int = 0
