"""What the persona and its owner can look at while they tend memory."""

from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel, Field

from agent.prompts.markers import excerpt, item
from agent.services.memories.lines import current_texts
from agent.services.memories.operations import One
from agent.services.tools import TOOLS, Arguments, Caller, To, Tool, tool
from kairo_core.errors import Refused
from memory import provenance, trust
from memory.models import Actor, Kind, Memory, Suggestion, Trust, current
from memory.records.forgetting import candidates

SHOWN = 12
LINE_TOKENS = 80


class Looking(BaseModel):
    at: str = Field(description="help lists what there is")
    arguments: dict[str, Any] = Field(default_factory=dict)


class StrictLooking(Looking, Arguments):
    pass


@tool(
    StrictLooking,
    "Look over memory, with ids: the newest of a kind, a memory's sources, what is fading, suggestions, trust.",
    To.CLIENT,
    read_only=True,
)
def review_memory(caller: Caller, asked: Looking) -> str:
    if asked.at == "help":
        return "".join(usage(known, known.arguments) for known in TOOLS[To.REVIEW_MEMORY].values())
    return str(To.REVIEW_MEMORY.named(asked.at).call(caller, asked.arguments))


def usage(known: Tool, arguments: type[BaseModel]) -> str:
    names = ", ".join(name for name in arguments.model_fields if name != "evidence")
    return f"{known.name}({names}): {known.description}\n"


def listed(caller: Caller, memories: Iterable[Memory]) -> str:
    return _lines(caller, current_texts(memories, caller.currency()))


def _lines(caller: Caller, shown: Iterable[tuple[Memory, str]]) -> str:
    lines = (
        item(f"{memory.uid} {memory.kind} {caller.day(memory.said_at)}", excerpt(text, LINE_TOKENS))
        for memory, text in shown
    )
    return "".join(lines) or "There are none."


class Listing(Arguments):
    kind: Kind
    forgotten: bool = False


@tool(Listing, "The newest memories of one kind, with their ids.", To.REVIEW_MEMORY)
def newest(caller: Caller, asked: Listing) -> str:
    own = caller.memories.filter(kind=asked.kind)
    if asked.forgotten:
        forgotten = own.filter(forgotten_by=Actor.PERSONA).order_by("-said_at")[:SHOWN]
        return _lines(caller, ((memory, memory.full_text) for memory in forgotten))
    return listed(caller, own.filter(current()).order_by("-said_at")[:SHOWN])


@tool(One, "Where a memory came from.", To.REVIEW_MEMORY)
def sources(caller: Caller, asked: One) -> str:
    if (memory := asked.memory(caller)).forgotten_at:
        raise Refused("That memory is forgotten.")
    kept = [
        source
        for source in provenance.lineage(memory).memories
        if not (source.forgotten_at or source.replaced)
    ]
    return listed(caller, kept[:SHOWN])


@tool(Arguments, "Faint memories that you might forget.", To.REVIEW_MEMORY)
def fading(caller: Caller, _asked: Arguments) -> str:
    return listed(caller, (faint.memory for faint in candidates(caller.memories, SHOWN)))


@tool(Arguments, "Changes to memory that wait for a decision.", To.REVIEW_MEMORY)
def suggestions(caller: Caller, _asked: Arguments) -> str:
    waiting = Suggestion.objects.filter(
        caller.sight.condition, persona=caller.persona, status=Suggestion.Status.PENDING
    )
    lines = []
    for suggestion in waiting.select_related("target").order_by("pk")[:SHOWN]:
        words = [
            suggestion.target.text if suggestion.target else "",
            suggestion.draft.get("text"),
            suggestion.advice,
        ]
        lines.append(
            item(f"{suggestion.uid} {suggestion}", excerpt(" / ".join(filter(None, words)), LINE_TOKENS))
        )
    return "".join(lines) or "There are none."


@tool(Arguments, "How far you trust each source.", To.REVIEW_MEMORY)
def trusted(caller: Caller, _asked: Arguments) -> str:
    rows = Trust.objects.filter(persona=caller.persona).order_by("-assessed_at")[: 3 * SHOWN]
    return "".join(item(str(row), f"{trust.present_score(row):.2f}") for row in rows)
