"""Reflection, epochs and summaries, as tools reach them. Importing this registers them."""

from datetime import date
from typing import Literal

from pydantic import Field

from agent.prompts.markers import item, one_line
from agent.services.consolidation import planner, requests
from agent.services.jobs.queue import asked_now, switched_off
from agent.services.memories.operations import TEXT_CHARS
from agent.services.memories.reviews import SHOWN, listed
from agent.services.tools import Arguments, Caller, To, tool
from kairo_core.errors import Conflict
from memory.consolidation import epochs as eras
from memory.consolidation import scaffolds, summaries
from memory.consolidation.periods import Period
from memory.consolidation.shifts import belief_shift
from memory.consolidation.summaries import Span
from memory.models import Epoch, current

SHOWN_EACH = 5


class Named(Arguments):
    scope: Literal["month", "quarter", "year", "decade"]
    day: date

    def span(self, caller: Caller) -> Span:
        return Span(caller.persona, Period.around(self.scope, self.day), caller.zone)


class Summarised(Named):
    text: str = Field(min_length=1, max_length=TEXT_CHARS)


class Declaration(Arguments):
    name: str
    reason: str = Field("", max_length=TEXT_CHARS)


class Closing(Arguments):
    summary: str = Field("", max_length=TEXT_CHARS)


def shown(caller: Caller, scaffold: scaffolds.Scaffold) -> str:
    lines = "".join(f"{one_line(line)}\n" for line in (*scaffold.overview, *scaffold.questions))
    parts = (
        f"{one_line(part.heading)}:\n{listed(caller, part.memories[:SHOWN_EACH])}"
        for part in scaffold.sections
    )
    return lines + "".join(parts)


@tool(
    Arguments,
    "Recent episodes and beliefs, patterns, emerging drives, and questions to think about.",
    To.REVIEW_MEMORY,
)
def reflection(caller: Caller, _asked: Arguments) -> str:
    return shown(caller, scaffolds.promote(caller.persona, caller.sight))


@tool(Arguments, "Material for a self-narrative, which you keep as the kind narrative.", To.REVIEW_MEMORY)
def narrative(caller: Caller, _asked: Arguments) -> str:
    return shown(caller, scaffolds.narrative_scaffold(caller.persona, caller.memories.filter(current())))


@tool(
    Arguments, "Your epochs, whether beliefs suggest a new one, and a review of the latest.", To.REVIEW_MEMORY
)
def epochs(caller: Caller, _asked: Arguments) -> str:
    latest = list(Epoch.objects.filter(persona=caller.persona).order_by("-number")[:SHOWN])
    lines = [
        item(f"{e.number} {'closed' if e.ended_at else 'open'}, from {caller.day(e.started_at)}", e.name)
        for e in latest
    ]
    if (shift := belief_shift(caller.persona)).suggests_a_boundary:
        lines.append(
            f"{shift.changed} beliefs have changed since {caller.day(shift.since)}. A new epoch may have begun.\n"
        )
    review = (
        shown(caller, eras.review(latest[0], caller.zone, caller.sight))
        if latest
        else "You have declared none."
    )
    return "".join(lines) + review


@tool(Arguments, "Periods that have ended and have no summary.", To.REVIEW_MEMORY)
def unsummarised(caller: Caller, _asked: Arguments) -> str:
    return "\n".join(map(str, summaries.due(caller.persona, caller.zone)[:SHOWN])) or "There are none."


@tool(Named, "Material for a summary of the month, quarter, year or decade around a day.", To.REVIEW_MEMORY)
def period(caller: Caller, asked: Named) -> str:
    return shown(caller, summaries.scaffold_of(asked.span(caller)))


@tool(Summarised, "Keep your summary of a period.", To.TEND_MEMORY)
def summarise(caller: Caller, asked: Summarised) -> object:
    return summaries.keep_summary(asked.span(caller), asked.text, caller.by, origin=caller.origin)


@tool(Arguments, "Sort unread messages into memories, after this answer.", To.TEND_MEMORY)
def process(caller: Caller, _asked: Arguments) -> object:
    if reason := switched_off(caller.persona):
        raise Conflict(reason)
    return planner.queue_processing(caller.persona, asked_now())


@tool(Declaration, "Begin a new era of your life.", To.TEND_MEMORY)
@tool(Declaration, "Begin a new era of the persona's life.", To.CLIENT)
def declare_epoch(caller: Caller, asked: Declaration) -> object:
    return eras.declare(caller.persona, asked.name, caller.by, asked.reason)


@tool(Closing, "End the open epoch.", To.TEND_MEMORY, To.CLIENT)
def close_epoch(caller: Caller, asked: Closing) -> object:
    if (epoch := eras.open_epoch(caller.persona)) is None:
        raise Conflict("No epoch is open.")
    requests.close_epoch(epoch, caller.by, asked.summary)
    return epoch
