"""The tool by which the model adds to its long-term memory."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from agent.tools.authoring import WHY
from agent.tools.base import Result, tool
from agent.turns.running import Remembrance, RunningTurn
from frames.rules.promotion import FIRST_HAND
from frames.rules.vocabulary import Keeping, Reason, Support
from kairo_core.errors import Refused
from kairo_core.limits import FIELD_VALUE_CHARS


class Remembering(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)

    text: str = Field(min_length=1, max_length=FIELD_VALUE_CHARS)
    kind: Literal["fact", "decision", "insight"] = "fact"
    quote: str = Field("", description="Exact words of the user or a tool; a fact needs them")


@tool(Remembering, "Keep something in long-term memory.", topics="remember memorise", essential=True)
def remember(running: RunningTurn, asked: Remembering) -> Result:
    if running.session.keeping is Keeping.NOTHING:
        raise Refused("This chat is temporary, and keeps nothing.")
    evidence = running.resolve(asked.quote)
    if evidence.support is Support.UNRESOLVED:
        raise Refused(f"Not kept: {WHY[Reason.UNRESOLVED_QUOTE]}.")
    if evidence.support not in FIRST_HAND and (
        asked.kind == "fact" or running.handle.conditions.read_outside_content
    ):
        raise Refused("Not kept: it needs a quote from the user or an outside tool.")
    if all(earlier.text != asked.text for earlier in running.remembrances):
        running.remembrances.append(Remembrance(asked.kind, asked.text, evidence))
    return Result("It will be remembered once this answer is finished.")
