"""The one function that bounds a frame. Every path that stores a frame goes through it."""

from collections.abc import Callable, Container
from datetime import datetime
from typing import Any

from frames.rules.values import Field, Fields
from frames.rules.vocabulary import DURABLE, Dimension, Persistence, Reason, Source

MAX_FIELDS = 192
MAX_DURABLE = 128
MAX_ACTIVE_MEMORIES = 12

EVICTED_LAST = frozenset({Dimension.IDENTITY, Dimension.WILL})
ALWAYS_HAVE_ROOM = frozenset({Dimension.ATTENTION, Dimension.AFFECT})


def bound(fields: Fields, now: datetime, idle_scopes: Container[str] = ()) -> list[tuple[Field, Reason]]:
    """The fields that must go, each with its reason."""
    evicted, live = [], []
    for field in fields.values():
        if field.address.scope in idle_scopes:
            evicted.append((field, Reason.SESSION_IDLE))
        elif field.has_decayed(now):
            evicted.append((field, Reason.DECAYED))
        else:
            live.append(field)

    def keep(pool: list[Field], cap: int, worth: Callable[[Field], Any], reason: Reason) -> list[Field]:
        if len(pool) <= cap:
            return pool
        ranked = sorted(pool, key=worth, reverse=True)
        evicted.extend((field, reason) for field in ranked[cap:])
        return ranked[:cap]

    durable = [field for field in live if _is_durable(field)]
    active = [field for field in live if _is_active_memory(field)]
    others = [field for field in live if not (_is_durable(field) or _is_active_memory(field))]
    durable = keep(durable, MAX_DURABLE, _durable_worth, Reason.DURABLE_CAP)
    active = keep(active, MAX_ACTIVE_MEMORIES, _passing_worth, Reason.ACTIVE_MEMORY_CAP)
    keep(others, MAX_FIELDS - len(durable) - len(active), _passing_worth, Reason.FIELD_CAP)
    return evicted


def _is_durable(field: Field) -> bool:
    # The foreground task is a goal that ends with its turn. It must not push out one that lasts.
    return field.address.dimension in DURABLE and not field.address.ends_with_turn


def _is_active_memory(field: Field) -> bool:
    return field.address.dimension is Dimension.ACTIVE_MEMORIES


def _durable_worth(field: Field) -> tuple[bool, bool, bool, int]:
    return (
        field.address.dimension in EVICTED_LAST,
        field.provenance.source is Source.SYSTEM,
        field.address.persistence is not Persistence.SESSION,
        field.origin,
    )


def _passing_worth(field: Field) -> tuple[bool, bool, int]:
    deliberate = field.provenance.source in (Source.VALIDATED_SELF_AUTHORSHIP, Source.SYSTEM)
    return (
        field.address.ends_with_turn,
        deliberate or field.address.dimension in ALWAYS_HAVE_ROOM,
        field.origin,
    )
