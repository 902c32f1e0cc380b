"""Consults the archive when a message asks what was said before. It never fails a turn."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from uuid import UUID
from zoneinfo import ZoneInfo

from agent.context.gate.excerpts import Excerpt, excerpts_of
from agent.context.gate.questions import Asking, asking_in
from agent.context.gate.topics import topic_of
from agent.context.gate.undelivered import searcher_for
from agent.models import Turn
from agent.prompts.markers import item, section
from agent.prompts.parts import Contribution, Stored
from agent.turn_state import reducers
from agent.turn_state.running_turn import RunningTurn
from agent.turn_state.witnesses import Witness
from frames.rules.vocabulary import Source, Support
from kairo_core.text.words import estimate_tokens

Gate = Turn.Gate
STORE = "archive"

LEAD = "The exact words of earlier messages. Answer from them, and say when they were said:"
NO_RECORD = (
    "Nothing was found. Unless this conversation shows it, say that you have no record of it. Do not guess."
)
NO_EXACT_WORDS = (
    "No message has those words. If the notes above answer the question, use them. "
    "If not, say that you have no record of it. Do not guess."
)
UNSEARCHED = "The archive could not be searched, so this answer was written without it."
UNAVAILABLE = "The search failed. Say that you cannot check right now, and not that it was never said."


@dataclass(frozen=True, slots=True)
class Consultation:
    outcome: Turn.Gate
    excerpts: Sequence[Excerpt] = ()

    @property
    def refs(self) -> list[str]:
        return [excerpt.ref for excerpt in self.excerpts]

    def contribution(self, budget: int, *, beside_memories: bool) -> Contribution | None:
        if self.outcome is Gate.SILENT:
            return None
        if self.outcome is Gate.MATCHED:
            in_order = sorted(self.excerpts, key=lambda excerpt: (excerpt.entry.at, excerpt.entry.position))
            lines = [(excerpt.ref, excerpt.line) for excerpt in in_order]
            return section(STORE, Source.RETRIEVED_HISTORY, LEAD, lines, budget)
        nothing = NO_EXACT_WORDS if beside_memories else NO_RECORD
        line = item("result", UNAVAILABLE if self.outcome is Gate.UNAVAILABLE else nothing)
        lead = "A search of earlier conversations:"
        note = section(STORE, Source.SYSTEM, lead, [("", line)], estimate_tokens(line))
        return note and replace(note, provenance=())


def consult_archive(running: RunningTurn, zone: ZoneInfo, budget: int) -> Consultation:
    try:
        asking = asking_in(running.words)
        consultation = _search(running, asking, zone, budget) if asking else Consultation(Gate.SILENT)
    except Exception as error:
        running.fail_open(STORE, error, UNSEARCHED)
        consultation = Consultation(Gate.UNAVAILABLE)
    running.turn.recall_gate = consultation.outcome
    return consultation


def _search(running: RunningTurn, asking: Asking, zone: ZoneInfo, budget: int) -> Consultation:
    # A regenerated answer reads "yesterday" as of when the question was asked.
    topic = topic_of(asking, running.question.at, zone)
    if not (matches := searcher_for(running.question).matches(topic)):
        running.pending.append(reducers.empty_retrieval(running.handle, STORE, " ".join(topic.words)))
        return Consultation(Gate.NO_RECORD)
    found = Consultation(Gate.MATCHED, excerpts_of(matches, zone, budget, _whole_in_history(running)))
    running.pending.append(reducers.retrieval(running.handle, STORE, found.refs[: reducers.MOST_ACTIVATED]))
    running.witnesses += [
        Witness(Support.RECALLED, e.text, e.ref, e.entry.at) for e in found.excerpts if e.text
    ]
    return found


def _whole_in_history(running: RunningTurn) -> set[UUID]:
    """History cuts the middle out of a long message, and the match may be there."""
    whole = {p.body for said in running.history.said for p in said.pieces if isinstance(p, Stored)}
    keys = {message.pk for message in running.history.messages if message.text.body in whole}
    shown = running.session.messages.filter(depth__gte=running.history.from_depth).values_list("pk", "uid")
    return {uid for key, uid in shown if key in keys}
