"""The tools by which the model changes its own state."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from agent.tools.base import Result, tool
from agent.turns.reducers import origin
from agent.turns.running import RunningTurn
from frames.models import EventKind
from frames.rules.authority import DIMENSION_OF
from frames.rules.judge import KEY_CHARS
from frames.rules.values import Proposal, Ruling
from frames.rules.vocabulary import Decision, Dimension, Keeping, Kind, Persistence, Reason, Source, Support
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
    Reason.UNSUPPORTED_RETRACTION: "retracting it needs a quote from the user or a tool, as establishing it did",
    Reason.NEEDS_EVIDENCE: "to last longer it needs a quote from the user or an outside tool",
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
    topic: str
    note: str = ""


@tool(Authoring, "Establish, revise or retract a field of your own state.", essential=True)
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
    proposal = running.handle.draft(DIMENSION_OF[asked.kind], asked.key, value, persistence, authored)
    return outcome(decided(running, "author_state", proposal), running, persistence)


@tool(WorkingNote, "Note for this session what to attend to, what you expect, or what you doubt.")
def working_note(running: RunningTurn, note: WorkingNote) -> Result:
    reasoned = origin(Source.MODEL_REASONING, "working_note", half_life=NOTE_HALF_LIFE)
    value = note.note or note.topic
    proposal = running.handle.draft(NOTED_IN[note.kind], note.topic, value, Persistence.SESSION, reasoned)
    return outcome(decided(running, "working_note", proposal), running, Persistence.SESSION)


def decided(running: RunningTurn, tool_name: str, proposal: Proposal) -> Ruling:
    call = running.answered.call.seq if running.answered else None
    return running.decide(
        Observation(EventKind.TOOL_CALL, None, {"tool": tool_name, "call": call}, [proposal])
    )[0]


def outcome(ruling: Ruling, running: RunningTurn, wanted: Persistence) -> Result:
    """Tells the model what became of its proposal, and why."""
    why = WHY.get(ruling.reason, ruling.reason.replace("_", " "))
    got = ruling.proposal.address.persistence
    match ruling.decision:
        case Decision.REJECTED:
            return Result(f"Rejected ({ruling.reason}): {why}.", worked=False)
        case Decision.NO_CHANGE:
            return Result(f"No change: {why}.")
        case Decision.DEMOTED:
            return Result(f"Demoted to this session ({ruling.reason}): {why}.")
    if got is not wanted:
        why = (
            "this session is in no workspace"
            if running.session.keeping is Keeping.ALL
            else "it is off the record"
        )
        return Result(f"Applied for this {got} only: {why}.")
    return Result(f"Applied: {ruling.reason} ({got}).")


def _persistence(running: RunningTurn, asked: Authoring) -> Persistence:
    """Revising or retracting means the field that the model sees, unless it names a scope which has one."""
    if asked.operation != "establish":
        scopes = [
            address.persistence
            for scope in running.session.place.scopes
            for address in running.handle.overlay.fields
            if address == (DIMENSION_OF[asked.kind], asked.key, scope)
        ]
        if scopes and (
            asked.persistence is None or (asked.operation == "retract" and asked.persistence not in scopes)
        ):
            return scopes[0]
    return asked.persistence or Persistence.GLOBAL
