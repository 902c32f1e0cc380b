"""What is asked of a model, in Kairo's own values. A dialect puts them into one protocol's JSON."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple, Protocol

from agent.llm.replies import ToolCall

Json = dict[str, Any]
# The keys and brackets that a dialect puts around a tool.
TOOL_FRAMING_BYTES = 73


class Text(NamedTuple):
    text: str


class ToolResult(NamedTuple):
    call_id: str
    text: str


Part = Text | ToolCall | ToolResult


class Message(NamedTuple):
    role: Literal["user", "assistant"]
    parts: tuple[Part, ...]

    @property
    def text(self) -> str:
        return "".join([part.text for part in self.parts if isinstance(part, Text)])


@dataclass(frozen=True)
class ToolSpec:
    """A tool as a model is told of it."""

    name: str
    description: str | None = None
    parameters: Mapping[str, Any] | None = None
    # What else a client said of its own tool, such as `strict`.
    extra: Mapping[str, Any] = field(default_factory=dict)
    # Never sent. Attention on one of these words moves the tool to the front.
    topics: str = field(default="", compare=False)

    @cached_property
    def size(self) -> int:
        """In bytes of JSON."""
        told = json.dumps([self.name, self.description, self.parameters], ensure_ascii=False)
        return len(told.encode()) + TOOL_FRAMING_BYTES


class Shape(NamedTuple):
    """The JSON that an answer must be."""

    name: str
    schema: Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Options:
    """The part of a request that seldom changes from one call to the next."""

    dialect: "Dialect"
    model: str
    most_tokens: int
    tools: tuple[ToolSpec, ...] = ()
    shape: Shape | None = None
    # A client's own options, which go to the server as they are.
    extra: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Request:
    options: Options
    system: str
    messages: tuple[Message, ...]
    temperature: float | None = None

    def body(self) -> Json:
        return self.options.dialect.body(self)


class Dialect(Protocol):
    @property
    def name(self) -> str: ...

    def body(self, request: Request) -> Json: ...

    def write_options(self, options: Options) -> Json:
        """Their part of the body, which is also how they are recorded."""

    def read_options(self, written: Json) -> Options:
        """The reverse, and with no loss: a recorded call must give back the body that was sent."""
