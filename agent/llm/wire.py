"""Reads JSON that may have any shape: what is not of the expected type counts as absent."""

import json
from typing import Any

from kairo_core.limits import clean

LARGEST_COUNT = 2**31 - 1  # What an integer column holds.


def parse(data: bytes | str) -> object:
    """The JSON value, or None if there is none."""
    try:
        return json.loads(data if isinstance(data, str) else data.decode(errors="replace"), strict=False)
    except (ValueError, RecursionError):
        return None


def as_object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_objects(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def as_text(value: object) -> str:
    return value if isinstance(value, str) else ""


def as_count(value: object) -> int | None:
    return value if type(value) is int and 0 <= value <= LARGEST_COUNT else None


def mend(text: str) -> str:
    """Joins surrogate pairs whose halves came in different chunks, and then cleans the text."""
    return clean(text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass"))
