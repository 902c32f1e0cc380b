"""A direction, and the moves that it can make. Its field's value is its status and its aim."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum, auto

from frames.rules.values import Address, Field, Fields
from frames.rules.vocabulary import Dimension, Persistence
from kairo_core.errors import Conflict, Refused
from kairo_core.limits import within

AIM_CHARS = 500
# Will is evicted last, so it has to bound itself.
MOST_OPEN, MOST_ENDED = 8, 4


class Status(StrEnum):
    PROPOSED = auto()
    ADOPTED = auto()
    SUSPENDED = auto()
    DECLINED = auto()
    FULFILLED = auto()
    ABANDONED = auto()


class Move(StrEnum):
    PROPOSE = auto()
    ADOPT = auto()
    DECLINE = auto()
    FULFIL = auto()
    SUSPEND = auto()
    ABANDON = auto()


OPEN = frozenset({Status.PROPOSED, Status.ADOPTED, Status.SUSPENDED})
ENDED = frozenset(Status) - OPEN
# For each move, the statuses that allow it and the one that it leads to. None is a key that is not in use.
TRANSITIONS: dict[Move, tuple[set[Status | None], Status]] = {
    Move.PROPOSE: ({None, *ENDED}, Status.PROPOSED),
    Move.ADOPT: ({Status.PROPOSED, Status.SUSPENDED}, Status.ADOPTED),
    Move.DECLINE: ({Status.PROPOSED}, Status.DECLINED),
    Move.FULFIL: ({Status.ADOPTED, Status.SUSPENDED}, Status.FULFILLED),
    Move.SUSPEND: ({Status.ADOPTED}, Status.SUSPENDED),
    Move.ABANDON: ({*OPEN}, Status.ABANDONED),
}
ENDINGS = (Move.FULFIL, Move.SUSPEND, Move.ABANDON)


@dataclass(frozen=True, slots=True)
class Direction:
    field: Field
    status: Status
    aim: str

    @classmethod
    def of(cls, field: Field) -> "Direction":
        """A correction may give the field any value. One that names no status is a proposal."""
        status, _, aim = field.value.partition(": ")
        if status in set(Status) and aim:
            return cls(field, Status(status), aim)
        return cls(field, Status.PROPOSED, field.value)

    @property
    def key(self) -> str:
        return self.field.address.key


def is_direction(address: Address) -> bool:
    """One that was demoted to its session is shown there, and counts nowhere."""
    return address.dimension is Dimension.WILL and address.persistence is Persistence.GLOBAL


def directions_in(fields: Fields) -> list[Direction]:
    """The most recently changed first."""
    found = (Direction.of(field) for address, field in fields.items() if is_direction(address))
    return sorted(found, key=lambda direction: -direction.field.origin)


def adopted_in(fields: Fields) -> list[Direction]:
    return [direction for direction in directions_in(fields) if direction.status is Status.ADOPTED]


def value_after(move: Move, key: str, aim: str, directions: list[Direction]) -> str:
    """The field's new value, or an error that says which moves there are."""
    present = next((direction for direction in directions if direction.key == key), None)
    allowed_from, status = TRANSITIONS[move]
    if present is None and None not in allowed_from:
        raise Refused("There is no direction with that key. It has to be proposed first.")
    if present and present.status not in allowed_from:
        moves = ", ".join(move for move, (starts, _) in TRANSITIONS.items() if present.status in starts)
        raise Conflict(f"That direction is {present.status}. From there the moves are: {moves}.")
    if present and move is not Move.PROPOSE:
        return f"{status}: {present.aim}"
    if not aim.strip():
        raise Refused("A proposal needs an aim.")
    if sum(direction.status in OPEN for direction in directions) >= MOST_OPEN:
        raise Conflict(f"At most {MOST_OPEN} directions can be open. End one first.")
    return f"{status}: {within(aim.strip(), AIM_CHARS, 'An aim')}"


def crowded_out(move: Move, key: str, directions: Iterable[Direction]) -> list[Direction]:
    """The oldest ended directions, which leave the frame when this move ends another. The ledger keeps them."""
    ended = [direction for direction in directions if direction.status in ENDED and direction.key != key]
    return ended[MOST_ENDED - 1 :] if TRANSITIONS[move][1] in ENDED else []
