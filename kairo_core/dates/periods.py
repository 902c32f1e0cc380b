"""Reads the day, week, month or year that a text names, in the zone of whoever wrote it."""

import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo

from kairo_core.dates.translation import in_english

Period = tuple[float, float]  # from and until, as timestamps
_Days = tuple[date, date]  # the first day, and the day after the last
_Found = tuple[re.Match[str], _Days]

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_COUNTS = {"a": 1, "a couple of": 2, **{word: count for count, word in enumerate(_NUMBERS, 1)}}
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
_COUNT = rf"\d{{1,3}}|{'|'.join(_COUNTS)}"
_UNIT = r"(?P<unit>day|week|month|year)s?"
_AGO = re.compile(rf"\b(?P<count>{_COUNT}) {_UNIT} (?:ago|back)\b")
_LAST = re.compile(r"\b(last|this) (week|month|year)(?:end)?\b")
_WEEKDAY = re.compile(rf"\b(?:on|last) ({'|'.join(_WEEKDAYS)})\b")
_YESTERDAY = re.compile(r"\b(?:(day before )?yesterday|last night)\b")

# These name a time only in a text that is known to be about the past.
_SOME = r"(?:a )?(?:few|couple(?: of)?|several|some)"
_SOME_AGO = re.compile(rf"\b{_SOME} {_UNIT} (?:ago|back)\b")
_PAST = re.compile(rf"\b(?:(?:past|last) (?P<count>{_SOME}|{_COUNT})|past) {_UNIT}\b")
_WEEKEND = re.compile(r"\b(?:last|this|the|past) weekend\b")
_TODAY = re.compile(r"\b(?:today|tonight|this (?:morning|afternoon|evening))\b")
_ANY_WEEKDAY = re.compile(rf"(?<!next )(?<!about )(?<!for )\b({'|'.join(_WEEKDAYS)})\b")
_OPEN_END = re.compile(r"\b(since|after|before) (?:the |last )?$")
_BOUNDING_DATES = (
    re.compile(rf"\b(?:after|before) {_MONTH}"),
    re.compile(rf"\b(?:since|after|before) {_YEAR}"),
)
TRANSLATED_CHARS = 300
MOST_OF_SOME = 6
NIGHT_ENDS = timedelta(hours=5)
EARLIEST = date(1900, 1, 1)


@dataclass(frozen=True, slots=True)
class NamedTime:
    since: datetime
    until: datetime
    words: str  # as they stand in the lower-cased text
    on_calendar: bool  # whether they mean the same on any day: "March", and not "yesterday"


def period_in(text: str, now: datetime, zone: tzinfo) -> Period | None:
    named = named_time(text, now, zone)
    return (named.since.timestamp(), named.until.timestamp()) if named else None


def named_time(text: str, now: datetime, zone: tzinfo, *, about_the_past: bool = False) -> NamedTime | None:
    """`about_the_past` also reads looser words: "today", "Tuesday", "a few weeks ago", "since March"."""
    text = text.lower()
    if named := _named(text, now, zone, about_the_past=about_the_past):
        return named
    english = " ".join(in_english(text[:TRANSLATED_CHARS], bare_months=about_the_past).split())
    return None if english == text else _named(english, now, zone, about_the_past=about_the_past)


def _named(text: str, now: datetime, zone: tzinfo, *, about_the_past: bool) -> NamedTime | None:
    today = now.astimezone(zone).date()
    try:
        dated = _calendar(text, today, _DATES + _BOUNDING_DATES if about_the_past else _DATES)
    except ValueError:  # 31 February names no day
        return None
    loose = _loose(text, today) if about_the_past else None
    if not (found := dated or loose or _relative(text, today)):
        return None
    words, days = found
    if about_the_past:
        days = _opened(words, days, today)
    since, until = (datetime.combine(day, time(), zone) for day in days)
    if about_the_past and words[0] == "last night":
        until += NIGHT_ENDS
    return NamedTime(since, until, words[0], dated is not None)


def _calendar(text: str, today: date, patterns: tuple[re.Pattern[str], ...]) -> _Found | None:
    found = next(filter(None, (pattern.search(text) for pattern in patterns)), None)
    if found is None:
        return None
    year, month, day = (found.groupdict().get(part) for part in ("year", "month", "day"))
    number = 1 if not month else int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1
    start = date(int(year or today.year), number, int(day or 1))
    if not year and (start > today or (found[0].startswith("last") and number == today.month)):
        start = _shift(start, "year", -1)
    return found, (start, _shift(start, "day" if day else "month" if month else "year", 1))


def _relative(text: str, today: date) -> _Found | None:
    if found := _YESTERDAY.search(text):
        return found, _back(today, "day", 2 if found[1] else 1)
    if found := _AGO.search(text):
        return found, _back(today, found["unit"], _count(found["count"]))
    if found := _LAST.search(text):
        return found, _back(today, found[2], int(found[1] == "last"))
    if found := _WEEKDAY.search(text):
        return found, _weekday(today, found[1])
    return None


def _loose(text: str, today: date) -> _Found | None:
    if found := _SOME_AGO.search(text):
        return found, (_back(today, found["unit"], MOST_OF_SOME)[0], _back(today, found["unit"], 1)[1])
    if found := _PAST.search(text):
        first = _back(today, found["unit"], _count(found["count"] or "a"))[0]
        return found, (first, _shift(today, "day", 1))
    if found := _WEEKEND.search(text):
        this_one = today.weekday() >= _WEEKDAYS.index("saturday") and not found[0].startswith("last")
        end = _back(today, "week", 0 if this_one else 1)[1]
        return found, (_shift(end, "day", -2), end)
    if _relative(text, today):
        return None
    if found := _TODAY.search(text):
        return found, _back(today, "day", 0)
    if found := _ANY_WEEKDAY.search(text):
        return found, _weekday(today, found[1])
    return None


def _opened(words: re.Match[str], days: _Days, today: date) -> _Days:
    """Reads a "since", "after" or "before" that starts the words or stands just before them."""
    lead = _OPEN_END.search(words.string[: words.start()]) or _OPEN_END.search(f"{words[0].split()[0]} ")
    if lead is None:
        return days
    tomorrow = _shift(today, "day", 1)
    return {"since": (days[0], tomorrow), "after": (days[1], tomorrow), "before": (EARLIEST, days[0])}[
        lead[1]
    ]


def _count(words: str) -> int:
    return int(words) if words.isdecimal() else _COUNTS.get(words, MOST_OF_SOME)


def _weekday(today: date, name: str) -> _Days:
    return _back(today, "day", (today.weekday() - _WEEKDAYS.index(name)) % 7 or 7)


def _back(today: date, unit: str, count: int) -> _Days:
    starts = {
        "day": today,
        "week": today - timedelta(days=today.weekday()),
        "month": today.replace(day=1),
        "year": today.replace(month=1, day=1),
    }
    return _shift(starts[unit], unit, -count), _shift(starts[unit], unit, 1 - count)


def _shift(day: date, unit: str, count: int) -> date:
    days, months = _DAYS_AND_MONTHS[unit]
    years, month = divmod(day.month - 1 + months * count, 12)
    return day.replace(year=day.year + years, month=month + 1) + timedelta(days=days * count)
