"""How each kind of column is written in a persona's file, and what is accepted when it is read."""

import math
from base64 import b64decode, b64encode
from collections.abc import Callable
from datetime import UTC, date, datetime
from typing import Any, TypeAlias
from uuid import UUID

from django.db import models

from kairo_core.limits import clean
from kairo_core.text.json_input import cleaned

Field: TypeAlias = "models.Field[Any, Any]"


class UnknownChoice(ValueError):
    """A later release may have added it."""


def as_json(value: Any) -> str:
    """The form of what JSON has no type for."""
    match value:
        case datetime():
            return value.astimezone(UTC).isoformat(timespec="microseconds")
        case date() | UUID():
            return str(value)
        case bytes() | memoryview():
            return b64encode(value).decode()
    raise TypeError(f"A {type(value).__name__} has no form in a persona's file.")


def reader_of(field: Field) -> Callable[[Any], Any]:
    """Turns a value of the file into one of the column, or raises `ValueError`."""
    read = next(read for kind, read in READERS if isinstance(field, kind))
    choices = {choice for choice, _ in field.flatchoices}

    def checked(value: Any) -> Any:
        if value is None:
            if not field.null:
                raise ValueError("it is null")
            return None
        value = read(value)
        if field.default in (dict, list):
            _exactly(field.default, value)
        if choices and value != "" and value not in choices:
            raise UnknownChoice
        return value

    return checked


def _exactly(kind: type, value: Any) -> Any:
    if type(value) is not kind:
        raise ValueError("it is of the wrong type")
    return value


def _text(value: Any) -> str:
    if clean(_exactly(str, value)) != value:
        raise ValueError("it has a character that cannot be stored")
    return str(value)


def _integer(value: Any) -> int:
    if not -(2**63) <= _exactly(int, value) < 2**63:
        raise ValueError("it is out of range")
    return int(value)


def _number(value: Any) -> float:
    if not math.isfinite(number := _exactly(float, float(_integer(value)) if type(value) is int else value)):
        raise ValueError("it is not finite")
    return float(number)


def _moment(value: Any) -> datetime:
    if (moment := datetime.fromisoformat(_exactly(str, value))).tzinfo is None:
        raise ValueError("it has no time zone")
    return moment.astimezone(UTC)


# A subclass comes before its base.
READERS: tuple[tuple[Any, Callable[[Any], Any]], ...] = (
    (models.CharField | models.TextField, _text),
    (models.ForeignKey | models.IntegerField, _integer),
    (models.FloatField, _number),
    (models.BooleanField, lambda value: _exactly(bool, value)),
    (models.DateTimeField, _moment),
    (models.DateField, lambda value: date.fromisoformat(_exactly(str, value))),
    (models.UUIDField, lambda value: UUID(_exactly(str, value))),
    (models.BinaryField, lambda value: b64decode(_exactly(str, value), validate=True)),
    (models.JSONField, cleaned),
)
