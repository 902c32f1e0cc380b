"""priority = 0.55 × type weight + 0.35 × record factors + 0.10 × emotional salience

A memory stores the part of this that never fades. The database adds the rest, so every record competes.
"""

import math
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Case, Expression, F, FloatField, Value, When
from django.db.models.functions import Exp, Greatest

from memory.models import Memory
from memory.records.details import Details

TYPE_SHARE, RECORD_SHARE, EMOTION_SHARE = 0.55, 0.35, 0.10
# The record factors, which add up to 1.
RECENCY, ACCESS, CONFIDENCE = 0.4, 0.2, 0.4
RECENCY_DAYS = 180
EMOTION_DAYS = 90
ACCESSES_FOR_HALF = 5
# By then less than 0.00001 of priority is left to fade, and most of a long life is older.
FADED_DAYS = 10 * RECENCY_DAYS


@dataclass(frozen=True, slots=True)
class Score:
    type_weight: float
    recency: float
    access: float
    confidence: float
    emotion: float

    @property
    def record_factors(self) -> float:
        return RECENCY * self.recency + ACCESS * self.access + CONFIDENCE * self.confidence

    @property
    def priority(self) -> float:
        return (
            TYPE_SHARE * self.type_weight + RECORD_SHARE * self.record_factors + EMOTION_SHARE * self.emotion
        )


def day_of(moment: datetime) -> float:
    return moment.timestamp() / 86_400


def score(memory: Memory, details: Details, now: datetime | None) -> Score:
    """With no `now`, the score once all that can fade has faded."""
    age = math.inf if now is None else max(day_of(now) - day_of(memory.last_said_at), 0)
    if memory.protected:
        age = 0
    return Score(
        type_weight=details.weight or 0.0,
        recency=math.exp(-age / RECENCY_DAYS),
        access=memory.times_accessed / (memory.times_accessed + ACCESSES_FOR_HALF),
        confidence=memory.confidence,
        emotion=details.emotion * math.exp(-age / EMOTION_DAYS),
    )


def priority_at(now: datetime) -> Expression:
    """`score(...).priority`, from the derived columns."""
    today = day_of(now)
    age = Greatest(Value(today) - F("day"), 0.0, output_field=FloatField())
    recency = RECORD_SHARE * RECENCY * Exp(age / -RECENCY_DAYS)
    emotion = EMOTION_SHARE * F("emotion") * Exp(age / -EMOTION_DAYS)
    # A protected memory has no `day`, as nothing of it fades.
    return F("footing") + Case(When(day__gt=today - FADED_DAYS, then=recency + emotion), default=0.0)
