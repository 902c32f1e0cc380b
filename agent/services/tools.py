"""What a tool is, who is offered it, and the one registry of them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from enum import Enum, auto
from functools import cached_property
from typing import Any, Self, TypeVar
from zoneinfo import ZoneInfo

from django.db.models import QuerySet
from pydantic import BaseModel, ConfigDict, ValidationError

from agent.llm.requests import ToolSpec
from frames.rules.vocabulary import Support
from kairo_core.access import Grant
from kairo_core.dates.zones import zone_of
from kairo_core.errors import Refused
from kairo_core.models import Persona
from memory.currency import Currency
from memory.models import Actor, Memory
from memory.privacy import visible_to
from memory.sight import GENERAL, Sight

Who = TypeVar("Who")
Given = TypeVar("Given", bound=BaseModel)
Answer = TypeVar("Answer")


class To(Enum):
    """Who is offered a tool. `MODEL` gives it the running turn and takes a `Result`; the rest give it a `Caller`."""

    MODEL = auto()
    # An action of the model's `tend_memory`. The outbox carries it out, by name, once the turn has settled.
    TEND_MEMORY = auto()
    # Something to look at through `review_memory`, for the model and for MCP clients. It must change nothing.
    REVIEW_MEMORY = auto()
    # An MCP client that acts as the owner, and one that is an outside entity.
    CLIENT = auto()
    ENTITY = auto()

    def named(self, name: str) -> "Tool":
        if name not in TOOLS[self]:
            raise Refused(f"There is no such thing. There are: {', '.join(TOOLS[self])}.")
        return TOOLS[self][name]


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)


@dataclass(frozen=True, slots=True)
class Caller:
    """An MCP client with its grant, or with none the persona itself."""

    persona: Persona
    grant: Grant | None = None
    # Names what the tool writes, so that replacing the turn can take it back.
    origin: str = ""
    # A client is in no workspace, and what it reads goes to a model.
    sight: Sight = GENERAL

    @property
    def memories(self) -> QuerySet[Memory]:
        return visible_to(self.persona, self.entity).filter(self.sight.condition)

    def currency(self) -> Currency:
        return Currency.of(self.persona, discreet=bool(self.entity), sight=self.sight)

    @property
    def entity(self) -> str:
        return self.grant.entity if self.grant else ""

    @property
    def by(self) -> Actor:
        if self.grant is None:
            return Actor.PERSONA
        return Actor.OUTSIDE if self.entity else Actor.OWNER

    @property
    def zone(self) -> ZoneInfo:
        return zone_of(self.persona.owner)

    def day(self, moment: datetime) -> date:
        return moment.astimezone(self.zone).date()


@dataclass(frozen=True, slots=True)
class Result:
    text: str
    worked: bool = True
    # What it returned, by reference, for the answer's sources.
    refs: tuple[str, ...] = ()

    @classmethod
    def listing(cls, found: Iterable[tuple[str, str]], otherwise: str) -> Self:
        """From pairs of a reference and its line."""
        pairs = list(found)
        return cls("".join(line for _, line in pairs) or otherwise, refs=tuple(ref for ref, _ in pairs))


@dataclass(frozen=True)
class Tool:
    """`run` raises `Refused` for a call that was wrong, and whoever called is told why."""

    name: str
    description: str
    parameters: Mapping[str, Any]
    run: Callable[[Any, Any], Any]
    # What `run` takes: a pydantic model, or for a tool that is not Kairo's, the arguments as they came.
    arguments: type[Any] = dict
    # Whether an MCP client that may not write is offered it.
    read_only: bool = False
    # Attention on one of these words moves the tool to the front.
    topics: str = ""
    # What a quote from its result is worth. A writing tool's result is no evidence at all.
    evidence: Support | None = None
    # Whether its result is a document or comes from outside Kairo.
    outside: bool = False
    # Whether it is offered even in a small window.
    essential: bool = False

    @cached_property
    def spec(self) -> ToolSpec:
        return ToolSpec(self.name, self.description, self.parameters, topics=self.topics)

    def call(self, who: object, given: dict[str, Any]) -> Any:
        return self.run(who, given if self.arguments is dict else validated(self.arguments, given))


TOOLS: dict[To, dict[str, Tool]] = {to: {} for to in To}


def tool(
    arguments: type[Given], description: str, *offered: To, **traits: Any
) -> Callable[[Callable[[Who, Given], Answer]], Callable[[Who, Given], Answer]]:
    """Offers a function as the tool of that name. Repeat it to offer others other words or arguments."""

    def register(run: Callable[[Who, Given], Answer]) -> Callable[[Who, Given], Answer]:
        made = Tool(run.__name__, description, compact_schema(arguments), run, arguments, **traits)
        for to in offered:
            TOOLS[to][made.name] = made
        return run

    return register


def validated(arguments: type[Given], given: dict[str, Any]) -> Given:
    try:
        # Models send null for an argument that they mean to leave out.
        return arguments.model_validate({name: value for name, value in given.items() if value is not None})
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
        raise Refused("; ".join(faults)) from None


def compact_schema(arguments: type[BaseModel]) -> dict[str, Any]:
    schema = arguments.model_json_schema()
    return _compact(schema, schema.get("$defs", {}))


def _compact(schema: Mapping[str, Any], definitions: Mapping[str, Any]) -> dict[str, Any]:
    """Without titles, defaults, references and nullable unions: each costs tokens, and some servers refuse them."""
    if "$ref" in schema:
        named = {
            key: value
            for key, value in definitions[schema["$ref"].split("/")[-1]].items()
            if key != "description"
        }
        schema = {**named, **schema}
    if len(options := [option for option in schema.get("anyOf", ()) if option != {"type": "null"}]) == 1:
        return _compact(
            {**options[0], **{key: value for key, value in schema.items() if key != "anyOf"}}, definitions
        )
    compact = {key: schema[key] for key in ("type", "description", "enum", "required") if key in schema}
    if "properties" in schema:
        compact["properties"] = {
            name: _compact(part, definitions) for name, part in schema["properties"].items()
        }
    if "items" in schema:
        compact["items"] = _compact(schema["items"], definitions)
    return compact
