"""Reflection, epochs and summaries, as the persona's tools reach them. Importing this registers them."""

from datetime import date
from typing import Literal

from pydantic import Field

from agent.prompts.markers import item, one_line
from agent.services.consolidation import planner, requests
from agent.services.jobs.queue import asked_now, switched_off
from agent.services.memories.operations import BY, TEXT_CHARS, Arguments, Context, operation
from agent.services.memories.reviews import SHOWN, listed, reading
from kairo_core.errors import Conflict
from memory.consolidation import epochs as eras
from memory.consolidation import scaffolds, summaries
from memory.consolidation.periods import Period
from memory.consolidation.shifts import belief_shift
from memory.consolidation.summaries import Span
from memory.models import Epoch

SHOWN_EACH = 5


class Named(Arguments):
    scope: Literal["month", "quarter", "year", "decade"]
    day: date

    def span(self, context: Context) -> Span:
        return Span(context.persona, Period.around(self.scope, self.day), context.zone)


class Summarised(Named):
    text: str = Field(min_length=1, max_length=TEXT_CHARS)


class Declaration(Arguments):
    name: str
    reason: str = Field("", max_length=TEXT_CHARS)


class Closing(Arguments):
    summary: str = Field("", max_length=TEXT_CHARS)


def shown(context: Context, scaffold: scaffolds.Scaffold) -> str:
    lines = "".join(f"{one_line(line)}\n" for line in (*scaffold.overview, *scaffold.questions))
    parts = (
        f"{one_line(part.heading)}:\n{listed(context, part.memories[:SHOWN_EACH])}"
        for part in scaffold.sections
    )
    return lines + "".join(parts)


@reading(Arguments)
def reflection(context: Context, _asked: Arguments) -> str:
    """Recent episodes and beliefs, patterns, emerging drives, and questions to think about."""
    return shown(context, scaffolds.promote(context.persona))


@reading(Arguments)
def narrative(context: Context, _asked: Arguments) -> str:
    """Material for a self-narrative, which you keep as the kind narrative."""
    return shown(context, scaffolds.narrative_scaffold(context.persona))


@reading(Arguments)
def epochs(context: Context, _asked: Arguments) -> str:
    """Your epochs, whether beliefs suggest a new one, and a review of the latest."""
    latest = list(Epoch.objects.filter(persona=context.persona).order_by("-number")[:SHOWN])
    lines = [
        item(f"{e.number} {'closed' if e.ended_at else 'open'}, from {context.day(e.started_at)}", e.name)
        for e in latest
    ]
    if (shift := belief_shift(context.persona)).suggests_a_boundary:
        lines.append(
            f"{shift.changed} beliefs have changed since {context.day(shift.since)}. A new epoch may have begun.\n"
        )
    review = shown(context, eras.review(latest[0], context.zone)) if latest else "You have declared none."
    return "".join(lines) + review


@reading(Arguments)
def unsummarised(context: Context, _asked: Arguments) -> str:
    """Periods that have ended and have no summary."""
    return "\n".join(map(str, summaries.due(context.persona, context.zone)[:SHOWN])) or "There are none."


@reading(Named)
def period(context: Context, asked: Named) -> str:
    """Material for a summary of the month, quarter, year or decade around a day."""
    return shown(context, summaries.scaffold_of(asked.span(context)))


@operation(Summarised)
def summarise(context: Context, asked: Summarised) -> object:
    """Keep your summary of a period."""
    return summaries.keep_summary(asked.span(context), asked.text, BY, origin=context.origin)


@operation(Arguments)
def process(context: Context, _asked: Arguments) -> object:
    """Sort unread messages into memories, after this answer."""
    if reason := switched_off(context.persona):
        raise Conflict(reason)
    return planner.queue_processing(context.persona, asked_now())


@operation(Declaration)
def declare_epoch(context: Context, asked: Declaration) -> object:
    """Begin a new era of your life."""
    return eras.declare(context.persona, asked.name, BY, asked.reason)


@operation(Closing)
def close_epoch(context: Context, asked: Closing) -> object:
    """End the open epoch."""
    if (epoch := eras.open_epoch(context.persona)) is None:
        raise Conflict("No epoch is open.")
    return requests.close_epoch(epoch, BY, asked.summary)
