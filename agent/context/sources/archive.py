"""Consults the archive when a message asks what was said before."""

from dataclasses import replace
from uuid import UUID

from agent.context.gate.excerpts import excerpts_of
from agent.context.gate.questions import asking_in
from agent.context.gate.topics import topic_of
from agent.context.gate.undelivered import searcher_for
from agent.context.sources.base import Found, Inquiry, present
from agent.models import Turn
from agent.prompts.markers import item, section
from agent.prompts.parts import Stored
from agent.turn_state import reducers
from agent.turn_state.running_turn import RunningTurn
from agent.turn_state.witnesses import Witness
from frames.rules.vocabulary import Source, Support
from kairo_core.text.words import estimate_tokens

Gate = Turn.Gate
NAME = "archive"

LEAD = "The exact words of earlier messages. Answer from them, and say when they were said:"
NO_RECORD = (
    "Nothing was found. Unless this conversation shows it, say that you have no record of it. Do not guess."
)
NO_EXACT_WORDS = (
    "No message has those words. If the notes above answer the question, use them. "
    "If not, say that you have no record of it. Do not guess."
)
UNAVAILABLE = "The search failed. Say that you cannot check right now, and not that it was never said."


def excerpts(inquiry: Inquiry) -> Found:
    running, budget = inquiry.running, inquiry.profile.budget(NAME)
    if not (asking := asking_in(running.words)):
        return Found(gate=Gate.SILENT)
    # A regenerated answer reads "yesterday" as of when the question was asked.
    topic = topic_of(asking, running.question.at, inquiry.zone)
    searcher = searcher_for(running)
    if not (matches := searcher.matches(topic)):
        doubt = reducers.empty_retrieval(running.handle, NAME, " ".join(topic.words))
        return Found(observations=(doubt,), gate=Gate.NO_RECORD)
    found = excerpts_of(searcher, matches, inquiry.zone, budget, _whole_in_history(running))
    in_order = sorted(found, key=lambda excerpt: (excerpt.entry.at, excerpt.entry.position))
    refs = tuple(excerpt.ref for excerpt in found)
    return Found(
        present(section(NAME, Source.RETRIEVED_HISTORY, LEAD, [(e.ref, e.line) for e in in_order], budget)),
        shown=refs,
        witnesses=tuple(Witness(Support.RECALLED, e.text, e.ref, e.entry.at) for e in found if e.text),
        observations=(reducers.retrieval(running.handle, NAME, refs[: reducers.MOST_ACTIVATED]),),
        gate=Gate.MATCHED,
    )


def no_record(inquiry: Inquiry) -> Found:
    """What to say when there are no excerpts. It is read after recall, which may know the answer all the same."""
    found = inquiry.found
    if found.gate in (Gate.SILENT, Gate.MATCHED):
        return Found()
    nothing = NO_EXACT_WORDS if found.used else NO_RECORD
    line = item("result", nothing if found.gate else UNAVAILABLE)
    lead = "A search of earlier conversations:"
    note = section(NAME, Source.SYSTEM, lead, [("", line)], estimate_tokens(line))
    return Found(present(note and replace(note, provenance=())))


def _whole_in_history(running: RunningTurn) -> set[UUID]:
    """History cuts the middle out of a long message, and the match may be there."""
    whole = {p.body for said in running.history.said for p in said.pieces if isinstance(p, Stored)}
    keys = {message.pk for message in running.history.messages if message.text.body in whole}
    shown = running.session.messages.filter(depth__gte=running.history.from_depth).values_list("pk", "uid")
    return {uid for key, uid in shown if key in keys}
