"""Reads times. One that could mean two things is an error, never a guess."""

import re
from datetime import UTC, datetime, timedelta
from typing import Any

from agent.maintenance.imports.found import Unreadable

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# From 1973 to 2286. Smaller numbers are spreadsheet days or 20240102, and the units cannot overlap.
SECONDS = (1e8, 1e10)
UNITS = (1, 1e3, 1e6, 1e9)

UNCLEAR = (
    "A time is ambiguous or not a time. Write it as 2024-02-01T09:30:00Z, "
    "or in seconds or milliseconds since 1970."
)

_NUMBER = re.compile(r"\d{9,19}(\.\d+)?", re.ASCII)
_YEAR_FIRST = re.compile(r"^(\d{4})[/.-](\d\d?)[/.-](\d\d?)(?!\d)")
_ZONE = re.compile(r"\s*(?:(?:UTC|GMT)?([+-]\d\d:?\d\d)|UTC|GMT|Z)$")
_SAFE_TO_SHOW = re.compile(r"[\d\s/.,:+TZAPM-]{1,40}", re.ASCII)


def time_of(value: Any) -> datetime | None:
    """None if no time is given. A time with no zone is in UTC."""
    if isinstance(value, str):
        value = value.strip()
    if value in (None, "", 0):
        return None
    try:
        if isinstance(value, str) and not _NUMBER.fullmatch(value):
            return _written(value)
        return _counted(float(value))
    except (ValueError, TypeError, OverflowError):
        shown = str(value) if isinstance(value, str | int | float) else ""
        raise Unreadable(UNCLEAR, shown if _SAFE_TO_SHOW.fullmatch(shown) else "") from None


def _counted(number: float) -> datetime:
    for unit in UNITS:
        if SECONDS[0] <= number / unit < SECONDS[1]:
            return EPOCH + timedelta(seconds=number / unit)
    raise ValueError


def _written(text: str) -> datetime:
    text = _YEAR_FIRST.sub(lambda date: f"{date[1]}-{date[2]:0>2}-{date[3]:0>2}", text.upper())
    time = datetime.fromisoformat(_ZONE.sub(lambda zone: zone[1] or "Z", text))
    if not 1900 <= time.year < 3000:
        raise ValueError
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
