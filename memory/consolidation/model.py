"""The model as consolidation sees it: a callable, the room that it has, and answers read item by item."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from kairo_core.errors import KairoError
from kairo_core.text.words import estimate_tokens

# More than this in one call makes a model skim, whatever its window.
MOST_INPUT = 4000
LEAST_INPUT = 100
MOST_ITEMS = 40
_KEPT_IN_SCHEMA = ("type", "enum", "items")


class Ask(Protocol):
    def __call__(self, schema: dict[str, Any], instructions: str, data: str, *, most_tokens: int) -> Any: ...


@dataclass(frozen=True, slots=True)
class Model:
    ask: Ask
    # The tokens that a prompt may have, and a reply.
    room: int
    reply_tokens: int
    # A small model is asked less at a time, and is not trusted to say that one fact replaces another.
    small: bool = False

    def room_beside(self, instructions: str) -> int:
        return max(min(self.room - estimate_tokens(instructions), MOST_INPUT), LEAST_INPUT)


class Unusable(KairoError):
    """The model answered with JSON, but nothing in it is what was asked for."""


class Item(BaseModel):
    """One thing that the model found. The schema asks for every field; a reply may leave out one with a default."""

    model_config = ConfigDict(str_strip_whitespace=True, allow_inf_nan=False, str_max_length=4000)

    @classmethod
    def shape(cls) -> dict[str, Any]:
        """Only the keywords that every server's grammar takes."""
        fields = cls.model_json_schema()["properties"]
        return object_of(
            {
                name: {key: field[key] for key in _KEPT_IN_SCHEMA if key in field}
                for name, field in fields.items()
            }
        )

    @classmethod
    def read(cls, found: Any) -> Self | None:
        if not isinstance(found, dict):
            return None
        try:
            return cls.model_validate({name: value for name, value in found.items() if value is not None})
        except ValidationError:
            return None


@dataclass(frozen=True, slots=True)
class Answer:
    items: list[Item]
    malformed: int


def object_of(properties: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": dict(properties),
        "required": list(properties),
        "additionalProperties": False,
    }


def schema_of(lists: Mapping[str, type[Item]], most: int = MOST_ITEMS) -> dict[str, Any]:
    return object_of(
        {name: {"type": "array", "items": item.shape(), "maxItems": most} for name, item in lists.items()}
    )


def read_answer(found: Any, lists: Mapping[str, type[Item]]) -> Answer:
    """Keeps the valid items. Empty lists mean that there was nothing to keep; no lists, that the model failed."""
    given = {name: found[name] for name in lists if isinstance(found.get(name), list)}
    read = [lists[name].read(entry) for name, entries in given.items() for entry in entries[:MOST_ITEMS]]
    items = [item for item in read if item]
    if not given or (read and not items):
        raise Unusable(f"The model's answer has no usable {' or '.join(lists)}.")
    return Answer(items, len(read) - len(items))


def bounded(number: float, least: float = 0.0) -> float:
    return min(max(number, least), 1.0)
