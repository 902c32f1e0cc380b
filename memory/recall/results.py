from dataclasses import dataclass
from datetime import datetime
from enum import IntEnum
from uuid import UUID

from kairo_core.dates.periods import Period
from memory.sight import WHOLE, Sight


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
    position: int = 0
    # Some more of its text on each side of the passage, with an ellipsis where that is cut.
    before: str = ""
    after: str = ""


@dataclass(frozen=True, slots=True)
class Recall:
    hits: list[Hit]
    degraded: str = ""  # why it ran on words alone, if it did


@dataclass(frozen=True, slots=True)
class Exclusion:
    """What is left out: one thread, from a position on, all that was said outside a period, and all out of sight."""

    thread: UUID | None = None
    from_position: int = 0
    outside: Period | None = None
    sight: Sight = WHOLE
