"""The five ways in which a frame reaches behaviour. Each is a pure function of a `View`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import TypeVar

from frames.rules import affect, reliability
from frames.rules.values import Field, Fields, Place
from frames.rules.vocabulary import Dimension
from kairo_core.text.words import terms

T = TypeVar("T")

RENDERED_PER_DIMENSION = 12
# Recall's scores are log-odds with no fixed zero, so nearness is a difference: here, odds within about 28%.
NEAR_EQUAL = 0.25
BASE_TEMPERATURE = 0.6
TEMPERATURE_BOUND = 0.1


@dataclass(frozen=True)
class View:
    """The fields that a place sees: in scope, not decayed, and not shadowed by a narrower scope."""

    fields: tuple[Field, ...]
    now: datetime

    @classmethod
    def of(cls, fields: Fields, place: Place, now: datetime) -> "View":
        width = {scope: rank for rank, scope in enumerate(place.scopes)}
        admitted = [f for f in fields.values() if f.address.scope in width and not f.has_decayed(now)]
        widest_first = sorted(admitted, key=lambda field: width[field.address.scope], reverse=True)
        return cls(tuple({field.address[:2]: field for field in widest_first}.values()), now)

    def within(self, dimension: Dimension) -> list[Field]:
        return [field for field in self.fields if field.address.dimension is dimension]

    def get(self, dimension: Dimension, key: str) -> Field | None:
        return next((field for field in self.within(dimension) if field.address.key == key), None)

    @cached_property
    def attention(self) -> list[frozenset[str]]:
        return [frozenset(terms(field.address.key)) for field in self.within(Dimension.ATTENTION)]

    @cached_property
    def goals(self) -> list[frozenset[str]]:
        """Without the foreground task, which every turn has and which says nothing of its subject."""
        goals = self.within(Dimension.GOALS)
        return [frozenset(terms(g.value)) for g in goals if g.provenance.kind or not g.address.ends_with_turn]


def project(view: View) -> list[Field]:
    """Channel 1: the fields that the prompt shows, dimension by dimension."""
    shown: list[Field] = []
    for dimension in Dimension:
        if dimension is not Dimension.ACTIVE_MEMORIES:
            shown += sorted(view.within(dimension), key=_precedence)[:RENDERED_PER_DIMENSION]
    return shown


def rank_memories(
    view: View, memories: Sequence[T], text: Callable[[T], str], score: Callable[[T], float]
) -> list[T]:
    """Channel 2: attention and goals reorder memories of near-equal score, and no others."""

    def nudged(memory: T) -> float:
        pull = _pull([*view.attention, *view.goals], text(memory))
        return score(memory) + NEAR_EQUAL * pull / (1 + pull)

    return sorted(memories, key=nudged, reverse=True)


def order_tools(
    view: View, tools: Sequence[T], name: Callable[[T], str], topics: Callable[[T], str]
) -> list[T]:
    """Channel 3: attention, then measured reliability, orders the tools. It adds none, and ties keep their order."""

    def standing(tool: T) -> tuple[bool, bool]:
        record = view.get(Dimension.ACTIONS, reliability.key_of(name(tool)))
        return _pull(view.attention, topics(tool)) > 0, reliability.Record.of(record).is_sound

    return sorted(tools, key=standing, reverse=True)


def rank_focus(view: View, candidates: Sequence[T], text: Callable[[T], str]) -> list[T]:
    """Channel 4: attention and goals choose which open goal or question comes first."""

    def pull(candidate: T) -> float:
        own = frozenset(terms(text(candidate)))
        # A goal is no reason to focus on itself.
        return _pull([*view.attention, *(goal for goal in view.goals if goal != own)], text(candidate))

    return sorted(candidates, key=pull, reverse=True)


def temperature(view: View) -> float:
    """Channel 5: good spirits loosen sampling and low ones tighten it, the more so with arousal."""
    valence = affect.level(view.get(Dimension.AFFECT, affect.VALENCE), view.now)
    arousal = affect.level(view.get(Dimension.AFFECT, affect.AROUSAL), view.now)
    return round(BASE_TEMPERATURE + TEMPERATURE_BOUND * valence * (1 + abs(arousal)) / 2, 3)


def _precedence(field: Field) -> tuple[int, float, str]:
    return -field.provenance.authority, -field.provenance.created_at.timestamp(), field.address.key


def _pull(concerns: Iterable[frozenset[str]], text: str) -> float:
    """Each concern adds the share of its words that the text has."""
    words = set(terms(text))
    return sum(len(concern & words) / len(concern) for concern in concerns if concern)
