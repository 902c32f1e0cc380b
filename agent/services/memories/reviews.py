"""What the persona can look at while it tends its memory, by name."""

from collections.abc import Callable, Iterable

from agent.prompts.markers import excerpt, item
from agent.services.memories.operations import Arguments, Context, Given, One, Operation
from kairo_core.errors import Refused
from memory import provenance, trust
from memory.models import Actor, Kind, Memory, Suggestion, Trust, current
from memory.privacy import visible_to
from memory.records.forgetting import candidates

SHOWN = 12
LINE_TOKENS = 80

READINGS: dict[str, Operation] = {}


def reading(arguments: type[Given]) -> Callable[[Callable[[Context, Given], str]], Operation]:
    def register(run: Callable[[Context, Given], str]) -> Operation:
        return READINGS.setdefault(run.__name__, Operation(arguments, run, run.__doc__ or ""))

    return register


def listed(context: Context, memories: Iterable[Memory]) -> str:
    lines = (
        item(
            f"{memory.uid} {memory.kind} {context.day(memory.said_at)}",
            excerpt(memory.full_text, LINE_TOKENS),
        )
        for memory in memories
    )
    return "".join(lines) or "There are none."


class Listing(Arguments):
    kind: Kind
    forgotten: bool = False


@reading(Listing)
def newest(context: Context, asked: Listing) -> str:
    """The newest memories of one kind, with their ids."""
    own = visible_to(context.persona).filter(kind=asked.kind)
    chosen = own.filter(forgotten_by=Actor.PERSONA) if asked.forgotten else own.filter(current())
    return listed(context, chosen.order_by("-said_at")[:SHOWN])


@reading(One)
def sources(context: Context, asked: One) -> str:
    """Where a memory came from."""
    if (memory := asked.memory(context)).forgotten_at:
        raise Refused("That memory is forgotten.")
    kept = [source for source in provenance.lineage(memory).memories if not source.forgotten_at]
    return listed(context, kept[:SHOWN])


@reading(Arguments)
def fading(context: Context, _asked: Arguments) -> str:
    """Faint memories that you might forget."""
    return listed(context, (faint.memory for faint in candidates(visible_to(context.persona), SHOWN)))


@reading(Arguments)
def suggestions(context: Context, _asked: Arguments) -> str:
    """Changes to memory that wait for a decision."""
    waiting = Suggestion.objects.filter(persona=context.persona, status=Suggestion.Status.PENDING)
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


@reading(Arguments)
def trusted(context: Context, _asked: Arguments) -> str:
    """How far you trust each source."""
    rows = Trust.objects.filter(persona=context.persona).order_by("-assessed_at")[: 3 * SHOWN]
    return "".join(item(str(row), f"{trust.present_score(row):.2f}") for row in rows)
