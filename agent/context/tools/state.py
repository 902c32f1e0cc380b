"""The tools by which the model changes its own state."""

from typing import Literal

from django.utils import timezone
from pydantic import BaseModel, ConfigDict, Field

from agent.services.tools import Result, To, tool
from agent.turn_state.reducers import origin
from agent.turn_state.running_turn import RunningTurn
from frames.models import EventKind
from frames.rules.authority import DIMENSION_OF
from frames.rules.judge import KEY_CHARS
from frames.rules.values import Address, Proposal, Ruling
from frames.rules.vocabulary import Decision, Dimension, Kind, Persistence, Reason, Source, Support
from frames.store.candidates import Observation
from kairo_core.limits import FIELD_VALUE_CHARS

NOTE_HALF_LIFE = 3600.0
NOTED_IN = {"attend": Dimension.ATTENTION, "expect": Dimension.EXPECTATIONS, "doubt": Dimension.UNCERTAINTIES}
CONFIDENCE = {Support.USER_STATED: 0.95, Support.TOOL_OBSERVED: 0.9, Support.RECALLED: 0.7}
UNSUPPORTED_CONFIDENCE = 0.5

WHY = {
    Reason.SAME_VALUE: "it already has that value",
    Reason.NOTHING_TO_RETRACT: "there is no such field",
    Reason.OUTRANKED: "the present value has more authority",
    Reason.OWNER_CORRECTED: "the owner corrected this field, and only something the user said since can change it",
    Reason.INVALID_KEY: f"a key needs 1 to {KEY_CHARS} characters",
    Reason.INVALID_VALUE: "it needs a value",
    Reason.VALUE_TOO_LONG: f"a value may have at most {FIELD_VALUE_CHARS} characters",
    Reason.UNRESOLVED_QUOTE: "the quote is not in the user's words, a tool result or a memory, or has no content word",
    Reason.STANCE_DISABLED: "the owner has switched stances off",
    Reason.UNSUPPORTED_RETRACTION: "retracting it needs a quote from the user or a trusted tool, as setting it did",
    Reason.NEEDS_EVIDENCE: "to last longer it needs a quote from the user or a trusted tool",
    Reason.UNTRUSTED_TOOL: "the quoted tool is not trusted, so to last it needs the user's own words",
    Reason.OUTSIDE_CONTENT: "this turn read outside content, so to last longer it needs a quote from the user",
}


class Authoring(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    operation: Literal["establish", "revise", "retract"] = "establish"
    kind: Kind
    key: str
    value: str = ""
    persistence: Persistence | None = Field(None, description="Default: global")
    quote: str = Field("", description="Exact words of the user or a tool that support it")


class WorkingNote(BaseModel):
    kind: Literal["attend", "expect", "doubt"]
    topic: str = Field(description="Its subject, in a few words")
    note: str = ""


@tool(Authoring, "Establish, revise or retract a field of your own state.", To.MODEL, essential=True)
def author_state(running: RunningTurn, asked: Authoring) -> Result:
    evidence = running.resolve(asked.quote)
    confidence = CONFIDENCE.get(evidence.support, UNSUPPORTED_CONFIDENCE)
    authored = origin(
        Source.VALIDATED_SELF_AUTHORSHIP,
        "author_state",
        kind=asked.kind,
        evidence=evidence,
        confidence=confidence,
    )
    value = None if asked.operation == "retract" else asked.value
    persistence = _persistence(running, asked)
    if value is not None:
        persistence = running.session.place.allowed(persistence)
    proposal = running.handle.draft(DIMENSION_OF[asked.kind], asked.key, value, persistence, authored)
    return outcome(decided(running, "author_state", proposal), running, persistence)


@tool(WorkingNote, "Note for this session what to attend to, what you expect, or what you doubt.", To.MODEL)
def working_note(running: RunningTurn, note: WorkingNote) -> Result:
    reasoned = origin(Source.MODEL_REASONING, "working_note", half_life=NOTE_HALF_LIFE)
    value = note.note or note.topic
    proposal = running.handle.draft(NOTED_IN[note.kind], note.topic, value, Persistence.SESSION, reasoned)
    return outcome(decided(running, "working_note", proposal), running, Persistence.SESSION)


def decided(running: RunningTurn, tool_name: str, proposal: Proposal) -> Ruling:
    call = running.answered.call.seq if running.answered else None
    asked = Observation(EventKind.TOOL_CALL, None, {"tool": tool_name, "call": call}, [proposal])
    return running.decide(asked)[0]


def outcome(ruling: Ruling, running: RunningTurn, wanted: Persistence) -> Result:
    """Tells the model what became of its proposal, and why."""
    why = WHY.get(ruling.reason, ruling.reason.replace("_", " "))
    address = ruling.proposal.address
    got = address.persistence
    if ruling.decision is Decision.REJECTED:
        return Result(f"Rejected ({ruling.reason}): {why}.", worked=False)
    if ruling.decision is Decision.NO_CHANGE:
        return Result(f"No change: {why}.")
    if ruling.field and address not in running.handle.overlay.fields:
        return Result("Evicted at once: the frame is full of fields that rank higher.", worked=False)
    if ruling.decision is Decision.DEMOTED:
        return Result(f"Demoted to this session ({ruling.reason}): {why}.")
    if got is not wanted:
        why = "it is off the record" if got is Persistence.TURN else "this session is in no workspace"
        return Result(f"Applied for this {got} only: {why}.")
    seen = _seen_at(running, address.dimension, address.key)
    hidden = (
        f" Your {seen} field of that key hides it until retracted."
        if ruling.field and seen is not got
        else ""
    )
    return Result(f"Applied: {ruling.reason} ({got}).{hidden}")


def _persistence(running: RunningTurn, asked: Authoring) -> Persistence:
    """Revising or retracting means the field that the model sees, unless it names another that it can mean."""
    dimension, named = DIMENSION_OF[asked.kind], asked.persistence
    seen = None if asked.operation == "establish" else _seen_at(running, dimension, asked.key)
    if named is None:
        return seen or Persistence.GLOBAL
    is_there = (
        Address(dimension, asked.key, running.session.place.scope(named)) in running.handle.overlay.fields
    )
    return seen if seen and asked.operation == "retract" and not is_there else named


def _seen_at(running: RunningTurn, dimension: Dimension, key: str) -> Persistence | None:
    seen = running.handle.view(timezone.now()).get(dimension, key)
    return seen.address.persistence if seen else None
