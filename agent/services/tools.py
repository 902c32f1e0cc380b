"""What a tool is."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, TypeVar

from pydantic import BaseModel, ValidationError

from agent.llm.requests import ToolSpec
from agent.turn_state.running_turn import RunningTurn
from frames.rules.vocabulary import Support
from kairo_core.errors import Refused

Arguments = TypeVar("Arguments", bound=BaseModel)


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
    """`run` raises `Refused` for a call that was wrong, and the model is told why."""

    name: str
    description: str
    parameters: Mapping[str, Any]
    run: Callable[[RunningTurn, dict[str, Any]], Result]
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


def tool(
    arguments: type[Arguments], description: str, **traits: Any
) -> Callable[[Callable[[RunningTurn, Arguments], Result]], Tool]:
    """Makes a function with typed arguments into the tool of that name."""

    def make(function: Callable[[RunningTurn, Arguments], Result]) -> Tool:
        def run(running: RunningTurn, given: dict[str, Any]) -> Result:
            return function(running, validated(arguments, given))

        return Tool(function.__name__, description, compact_schema(arguments), run, **traits)

    return make


def validated(arguments: type[Arguments], given: dict[str, Any]) -> Arguments:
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
