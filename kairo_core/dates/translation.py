"""Puts another language's words for past times into English, by the locale data of `dateparser`."""

import re
from functools import cache
from importlib import import_module

LANGUAGES = ("de", "es", "fr", "it", "pt", "nl", "pl", "sv", "tr", "ru", "uk", "ar", "hi", "zh", "ja", "ko")
MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
UNITS = ("day", "week", "month", "year")
_ENGLISH = {
    "0 day ago": "today",
    "1 day ago": "yesterday",
    "2 day ago": "day before yesterday",
    **{
        f"{count} {unit} ago": f"{word} {unit}"
        for count, word in enumerate(("this", "last"))
        for unit in UNITS[1:]
    },
}
SHORTEST_MONTH = 4
# These scripts put no space around a word.
_UNSPACED = re.compile(r"[\u3040-\u9fff\uac00-\ud7af]")


def in_english(text: str, *, bare_months: bool) -> str:
    """`text` is in lower case. A month's name is often a person's too, so alone it counts only with `bare_months`."""
    for pattern, english in _phrases():
        if pattern.search(text):
            return pattern.sub(
                f" in {english} " if bare_months and english in MONTHS else f" {english} ", text
            )
    return text


@cache
def _phrases() -> list[tuple[re.Pattern[str], str]]:
    spellings: dict[str, list[str]] = {}
    for language in LANGUAGES:
        info = import_module(f"dateparser.data.date_translation_data.{language}").info
        for unit in UNITS:
            counted = info["relative-type-regex"].get(rf"\1 {unit} ago", ())
            spellings.setdefault(rf"\1 {unit}s ago", []).extend(counted)
        for key, english in _ENGLISH.items():
            spellings.setdefault(english, []).extend(map(re.escape, info["relative-type"].get(key, ())))
        for month in MONTHS:
            names = (
                name for name in info[month] if len(name.encode()) >= SHORTEST_MONTH and name not in MONTHS
            )
            spellings.setdefault(month, []).extend(re.escape(name.lower()) for name in names)
    return [
        (re.compile(each), english)
        for english, some in spellings.items()
        # Each counted phrase has a group of its own, so it needs a pattern of its own.
        for each in (map(_whole, some) if "\\1" in english else ["|".join(map(_whole, some))])
    ]


def _whole(phrase: str) -> str:
    return rf"(?<!\d){phrase}" if _UNSPACED.search(phrase) else rf"\b{phrase}\b"
