"""Months, quarters, years and decades, as the owner's calendar has them."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo
from typing import Any

from django.db.models import Q

from memory.records.details import Scope

# From the lowest to the highest.
MONTHS: dict[Scope, int] = {"month": 1, "quarter": 3, "year": 12, "decade": 120}
FIRST_DAY, LAST_DAY = date(1000, 1, 1), date(8999, 12, 31)


@dataclass(frozen=True, slots=True)
class Period:
    scope: Scope
    start: date
    end: date

    @classmethod
    def around(cls, scope: Scope, day: date) -> "Period":
        day = min(max(day, FIRST_DAY), LAST_DAY)
        first = (12 * day.year + day.month - 1) // MONTHS[scope] * MONTHS[scope]
        return cls(scope, _first_day(first), _first_day(first + MONTHS[scope]) - timedelta(days=1))

    @classmethod
    def of(cls, details: dict[str, Any]) -> "Period":
        return cls(details["scope"], date.fromisoformat(details["start"]), date.fromisoformat(details["end"]))

    def __str__(self) -> str:
        return f"{self.scope} {self.start} to {self.end}"

    @property
    def details(self) -> dict[str, str]:
        return {"scope": self.scope, "start": self.start.isoformat(), "end": self.end.isoformat()}

    def holds(self, other: "Period") -> bool:
        """Whether the other is a lower period within this one."""
        lower = other.scope in MONTHS and MONTHS[other.scope] < MONTHS.get(self.scope, MONTHS["decade"])
        return lower and self.start <= other.start and other.end <= self.end

    def ends_at(self, zone: tzinfo) -> datetime:
        return datetime.combine(self.end, time.max, zone)

    def said_in(self, zone: tzinfo) -> Q:
        return Q(said_at__range=(datetime.combine(self.start, time.min, zone), self.ends_at(zone)))


def _first_day(months: int) -> date:
    return date(months // 12, months % 12 + 1, 1)
