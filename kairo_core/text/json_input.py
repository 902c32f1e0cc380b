"""Reads JSON that came from outside: a request, a socket, or a model's tool call."""

import json
import math
from typing import Any

from kairo_core.errors import OverLimit, Refused
from kairo_core.limits import JSON_DEPTH, clean

TOO_DEEP = f"JSON may be nested at most {JSON_DEPTH} levels deep."


def read_json(source: str | bytes) -> Any:
    """The value, with every string cleaned."""
    try:
        return cleaned(json.loads(source))
    except RecursionError:
        raise OverLimit(TOO_DEEP) from None
    except ValueError as error:
        raise Refused(f"This is not valid JSON: {error}.") from None


def cleaned(value: Any, levels: int = JSON_DEPTH) -> Any:
    """Raises `ValueError` for a number that is not finite."""
    match value:
        case str():
            return clean(value)
        case float() if not math.isfinite(value):
            raise ValueError("a number is not finite")
        case dict() | list() if levels == 0:
            raise OverLimit(TOO_DEEP)
        case dict():
            return {clean(key): cleaned(item, levels - 1) for key, item in value.items()}
        case list():
            return [cleaned(item, levels - 1) for item in value]
    return value
