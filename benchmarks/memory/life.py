"""An invented life, the same for each contender. It needs only the standard library."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any

YEARS = 20
MIX = {"episode": 50, "note": 33, "belief": 15, "goal": 2}
TREASURED = "The night that the orchard flooded, and we carried the hives uphill together."

_DOINGS = "Repaired Planned Painted Measured Sold Borrowed Cleaned Photographed Insured Moved"
_THINGS = "boiler ladder piano greenhouse bicycle trailer archive kiln canoe telescope beehive loom"
_PEOPLE = "Ana Bo Chidi Dara Emil Farah Gus Hana Ivo Jun"
_PLACES = "Porto Oslo Leeds Kyoto Quito Accra Perth Tartu"
_ENDINGS = (
    "and it took most of the afternoon",
    "after a long talk about what it would cost",
    "although the weather turned halfway through",
    "which we had put off since the spring",
)


@dataclass(frozen=True, slots=True)
class Entry:
    kind: str
    text: str
    at: datetime
    confidence: float = 0.8
    protected: bool | None = None
    details: dict[str, Any] = field(default_factory=dict)


def month_start(number: int) -> datetime:
    """Month 0 is the life's first. It ends with the last calendar year."""
    year, month = divmod(number, 12)
    return datetime(datetime.now(UTC).year - YEARS + year, month + 1, 1, tzinfo=UTC)


STARTS = [month_start(number) for number in range(12 * YEARS + 1)]
END = STARTS[-1]


def months(size: int) -> Iterator[list[Entry]]:
    """Each month's entries, `size` in all."""
    chance, first = random.Random(20), _first_month()
    count = len(STARTS) - 1
    for number, start in enumerate(STARTS[:-1]):
        serials = range((size - len(first)) * number // count, (size - len(first)) * (number + 1) // count)
        yield (first if number == 0 else []) + [_entry(chance, start, serial) for serial in serials]


def _first_month() -> list[Entry]:
    at = STARTS[0]
    return [
        Entry("episode", TREASURED, at, protected=True, details={"valence": 0.9, "arousal": 0.9}),
        *(
            Entry("value", f"Take good care of the {thing}.", at, details={"name": thing})
            for thing in _THINGS.split()
        ),
        *(
            Entry("relationship", "A neighbour and a friend.", at, details={"entity": name})
            for name in _PEOPLE.split()
        ),
        *(
            Entry("drive", f"A lasting wish for {name}.", at, details={"name": name})
            for name in ("growth", "company")
        ),
    ]


def _entry(chance: random.Random, start: datetime, serial: int) -> Entry:
    (kind,) = chance.choices(list(MIX), list(MIX.values()))
    doing, thing, person, place = (
        chance.choice(words.split()) for words in (_DOINGS, _THINGS, _PEOPLE, _PLACES)
    )
    text = f"{doing} {thing} k{serial} with {person} in {place}, {chance.choice(_ENDINGS)}."
    details: dict[str, Any] = {}
    if kind == "episode":
        details = {
            "valence": chance.uniform(-1, 1),
            "arousal": chance.random(),
            "outcome": "It went to plan.",
        }
    elif kind == "goal" and END - start > timedelta(days=365):
        details = {"status": "completed"}
    return Entry(
        kind, text, start + timedelta(days=chance.uniform(0, 27)), chance.uniform(0.6, 1), None, details
    )
