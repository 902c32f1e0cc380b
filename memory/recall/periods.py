"""Reads the day, week, month or year that a query names."""

import re
from datetime import date, datetime, time, timedelta, tzinfo

Period = tuple[float, float]  # from and until, as timestamps
_Span = tuple[date, str]  # its first day, and its unit

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "a couple of": 2}
_DAYS_AND_MONTHS = {"day": (1, 0), "week": (7, 0), "month": (0, 1), "year": (0, 12)}
_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)\b"
_DATES = tuple(  # the most exact first
    re.compile(pattern)
    for pattern in (
        rf"\b{_YEAR}[-/](?P<month>\d\d?)[-/]{_DAY}",
        rf"\b{_DAY}\.(?P<month>\d\d?)\.{_YEAR}",
        rf"\b{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?",
        rf"\b{_MONTH} {_DAY}(?:,? ?{_YEAR})?",
        rf"\b{_MONTH},? (?:of )?{_YEAR}",
        rf"\b(?:in|of|during|last|since|early|late|mid)[ -]{_MONTH}",
        rf"\b(?:in|of|during|summer|winter|spring|fall|autumn) {_YEAR}",
    )
)
_AGO = re.compile(rf"\b(\d{{1,3}}|{'|'.join(_COUNTS)}) (day|week|month|year)s? ago\b")
_LAST = re.compile(r"\b(last|this) (week|month|year)(?:end)?\b")
_WEEKDAY = re.compile(rf"\b(?:on|last) ({'|'.join(_WEEKDAYS)})\b")
_YESTERDAY = re.compile(r"\b(?:yesterday|last night)\b")


def period_in(text: str, now: datetime, zone: tzinfo) -> Period | None:
    today, text = now.astimezone(zone).date(), text.lower()
    try:
        span = _calendar(text, today) or _relative(text, today)
    except ValueError:  # 31 February names no day
        return None
    if span is None:
        return None
    start, end = (datetime.combine(day, time(), zone) for day in (span[0], _shift(*span, 1)))
    return start.timestamp(), end.timestamp()


def _calendar(text: str, today: date) -> _Span | None:
    found = next(filter(None, (pattern.search(text) for pattern in _DATES)), None)
    if found is None:
        return None
    year, month, day = (found.groupdict().get(part) for part in ("year", "month", "day"))
    number = 1 if not month else int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1
    start = date(int(year or today.year), number, int(day or 1))
    if not year and start > today:
        start = _shift(start, "year", -1)
    return start, "day" if day else "month" if month else "year"


def _relative(text: str, today: date) -> _Span | None:
    if _YESTERDAY.search(text):
        return _back(today, "day", 1)
    if found := _AGO.search(text):
        return _back(today, found[2], _COUNTS.get(found[1]) or int(found[1]))
    if found := _LAST.search(text):
        return _back(today, found[2], int(found[1] == "last"))
    if found := _WEEKDAY.search(text):
        return _back(today, "day", (today.weekday() - _WEEKDAYS.index(found[1])) % 7 or 7)
    return None


def _back(today: date, unit: str, count: int) -> _Span:
    starts = {
        "day": today,
        "week": today - timedelta(days=today.weekday()),
        "month": today.replace(day=1),
        "year": today.replace(month=1, day=1),
    }
    return _shift(starts[unit], unit, -count), unit


def _shift(day: date, unit: str, count: int) -> date:
    days, months = _DAYS_AND_MONTHS[unit]
    years, month = divmod(day.month - 1 + months * count, 12)
    return day.replace(year=day.year + years, month=month + 1) + timedelta(days=days * count)
