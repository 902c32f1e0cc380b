"""The tool by which the model adds to its long-term memory."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from agent.context.tools.state import WHY
from agent.services.memories.intents import Intent, try_out
from agent.services.memories.operations import Keeping as KeepingArguments
from agent.services.tools import Result, To, tool
from agent.turn_state.running_turn import RunningTurn
from frames.rules.promotion import FIRST_HAND
from frames.rules.values import Evidence
from frames.rules.vocabulary import Keeping, Reason, Support
from kairo_core.errors import Refused
from kairo_core.limits import FIELD_VALUE_CHARS
from memory.models import Kind, Source
from memory.records.branches import MOST_PER_TURN
from memory.records.details import LINE_CHARS
from memory.records.drafts import Draft
from memory.records.likeness import CLAIMS

NEEDS_A_QUOTE = "Not kept: it needs a quote from the user or a trusted tool."
LATER = "It takes effect once this answer is finished."


class Remembering(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)

    text: str = Field(min_length=1, max_length=FIELD_VALUE_CHARS)
    kind: Literal["fact", "decision", "insight"] = "fact"
    quote: str = Field("", description="Exact words of the user or a tool; a fact needs them")
    attribute: str = Field("", description="Only if a newer fact should replace this one, e.g. home city")
    subject: str = Field("", description="Whose attribute, if not the user's")


@tool(
    Remembering, "Keep something in long-term memory.", To.MODEL, topics="remember memorise", essential=True
)
def remember(running: RunningTurn, asked: Remembering) -> Result:
    evidence = supporting(running, asked.quote)
    if asked.kind == "fact" and evidence.support not in FIRST_HAND:
        raise Refused(NEEDS_A_QUOTE)
    # Only evidence may displace what is there.
    slot = {"subject": asked.subject, "attribute": asked.attribute} if evidence.support in FIRST_HAND else {}
    draft = drafted(running, Kind.NOTE, asked.text, {"type": asked.kind, **slot}, evidence)
    return intend(running, Intent("keep", KeepingArguments(draft=draft), evidence.support in FIRST_HAND))


def supporting(running: RunningTurn, quote: str) -> Evidence:
    evidence = running.resolve(quote)
    if evidence.support is Support.UNRESOLVED:
        raise Refused(f"Not kept: {WHY[Reason.UNRESOLVED_QUOTE]}.")
    if evidence.support is Support.UNTRUSTED:
        raise Refused(f"Not kept: {WHY[Reason.UNTRUSTED_TOOL]}.")
    return evidence


def drafted(
    running: RunningTurn, kind: Kind, text: str, details: dict[str, Any], evidence: Evidence
) -> Draft:
    """A memory with the provenance that the resolver found."""
    told = evidence.support is Support.TOOL_OBSERVED
    heard = Source.EXPERIENCE if evidence.support is Support.USER_STATED else Source.INFERENCE
    return Draft(
        kind=kind,
        text=text,
        details=details | quoted(running, kind, evidence),
        said_at=evidence.said_at,
        source_type=Source.TOLD if told else heard,
        source_entity=evidence.ref if told else "",
        derived_from=cited(running, evidence),
    )


def quoted(running: RunningTurn, kind: str, evidence: Evidence) -> dict[str, str]:
    """Off the record the quote is dialogue, and is left out."""
    return (
        {"quote": evidence.quote[:LINE_CHARS] if running.session.on_record else ""} if kind in CLAIMS else {}
    )


def cited(running: RunningTurn, evidence: Evidence) -> list[str]:
    return [evidence.ref] if evidence.ref and running.session.on_record else []


def intend(running: RunningTurn, intent: Intent) -> Result:
    if running.session.keeping is Keeping.NOTHING:
        raise Refused("This chat is temporary, and keeps nothing.")
    if running.handle.conditions.read_outside_content and not intent.backed:
        raise Refused(NEEDS_A_QUOTE)
    if len(running.intents) >= MOST_PER_TURN:
        raise Refused(f"One answer can make at most {MOST_PER_TURN} changes to memory.")
    if intent not in running.intents:
        try_out(running.session, running.switch, [*running.intents, intent])
        running.intents.append(intent)
    return Result(LATER)
