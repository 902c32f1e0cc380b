"""Two compact tools behind which all of memory's upkeep stands. The model asks for the details when it needs them."""

import json
from typing import Any

from pydantic import BaseModel, Field

from agent.context.tools.remember import NEEDS_A_QUOTE, cited, drafted, intend, quoted, supporting
from agent.services.memories import operations, reviews
from agent.services.memories.intents import Intent
from agent.services.tools import TOOLS, Arguments, Caller, Result, To, compact_schema, tool, validated
from agent.turn_state.running_turn import RunningTurn
from frames.rules.promotion import FIRST_HAND
from frames.rules.values import Evidence
from frames.rules.vocabulary import Support
from kairo_core.errors import Refused
from memory.models import Kind
from memory.records.details import DETAILS

# Claims about the world, which the model may not certify itself.
NEED_EVIDENCE = frozenset({Kind.BELIEF, Kind.NOTE, Kind.ENTITY_MODEL})
# These let something out or vouch for it, so the user's own words must ask for them.
AT_THE_USERS_WORD = frozenset({"share", "reinforce"})
# What these write cannot be kept to a private workspace.
FOR_EVERYWHERE = frozenset({"declare_epoch", "close_epoch", "weigh_source", "share", "transfer"})
WAITS = "It has no quote from the user or a tool, so it will wait as a suggestion."


class Tending(BaseModel):
    action: str = Field(description="review_memory's help lists them")
    arguments: dict[str, Any] = Field(default_factory=dict)
    quote: str = Field("", description="Exact words of the user or a tool that support it")


class Adding(Arguments):
    kind: Kind
    text: str = Field(min_length=1, max_length=operations.TEXT_CHARS)
    details: dict[str, Any] = Field(default_factory=dict)
    derived_from: list[operations.MemoryId] = Field(default_factory=list, description="Ids of memories")


class Help(Arguments):
    kind: Kind | None = None


@tool(
    reviews.Looking,
    "Review your memory: by kind, sources, fading, suggestions, reflection.",
    To.MODEL,
    evidence=Support.RECALLED,
)
def review_memory(running: RunningTurn, asked: reviews.Looking) -> Result:
    if asked.at == "help":
        return Result(_help(validated(Help, asked.arguments).kind))
    return Result(
        To.REVIEW_MEMORY.named(asked.at).call(Caller(running.persona, sight=running.sight), asked.arguments)
    )


@tool(
    Tending,
    "Add any kind of memory; revise, protect, forget; decide suggestions; epochs.",
    To.MODEL,
    topics="forget epoch",
)
def tend_memory(running: RunningTurn, asked: Tending) -> Result:
    evidence = supporting(running, asked.quote)
    backed = evidence.support is Support.USER_STATED
    if asked.action == "keep":
        return _keep(running, validated(Adding, asked.arguments), evidence)
    if asked.action in FOR_EVERYWHERE and running.session.enclosure:
        raise Refused("That would be known everywhere, and this workspace is private.")
    arguments = validated(To.TEND_MEMORY.named(asked.action).arguments, asked.arguments)
    if asked.action in AT_THE_USERS_WORD and not backed:
        raise Refused("That needs a quote from the user.")
    if isinstance(arguments, operations.Evidenced):
        arguments.evidence = cited(running, evidence)
    if isinstance(arguments, operations.Revision):
        kind = arguments.memory(Caller(running.persona, sight=running.sight)).kind
        if kind in NEED_EVIDENCE and evidence.support not in FIRST_HAND:
            raise Refused(NEEDS_A_QUOTE)
        arguments.details |= quoted(running, kind, evidence)
    return intend(running, Intent(asked.action, arguments, backed))


def _keep(running: RunningTurn, asked: Adding, evidence: Evidence) -> Result:
    if asked.kind == Kind.RAW:
        raise Refused("Raw memories are what was said, and are captured by Kairo.")
    sources = [
        operations.One(id=uid).memory(Caller(running.persona, sight=running.sight)).ref
        for uid in asked.derived_from
    ]
    draft = drafted(running, asked.kind, asked.text, asked.details, evidence)
    draft = draft.model_copy(update={"derived_from": [*draft.derived_from, *sources]})
    first_hand = evidence.support in FIRST_HAND
    waits = asked.kind in NEED_EVIDENCE and not first_hand
    backed = evidence.support is Support.USER_STATED or (first_hand and asked.kind == Kind.NOTE)
    result = intend(running, Intent("keep", operations.Keeping(draft=draft, suggest=waits), backed))
    return Result(WAITS) if waits else result


def _help(kind: Kind | None) -> str:
    if kind:
        return f"The details of a {kind}: {json.dumps(compact_schema(DETAILS[kind]).get('properties', {}))}"
    readings, actions = (
        "".join(
            reviews.usage(one, Adding if one.name == "keep" else one.arguments) for one in TOOLS[to].values()
        )
        for to in (To.REVIEW_MEMORY, To.TEND_MEMORY)
    )
    return (
        f"review_memory at:\nhelp(kind): The details that a kind has.\n{readings}"
        f"tend_memory actions:\n{actions}Kinds: {', '.join(Kind.values)}"
    )
