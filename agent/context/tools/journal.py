"""The tool by which the model writes in its journal, and reads it."""

from pydantic import BaseModel, ConfigDict, Field

from agent.context.sources.journal import EMPTY, entry_lines
from agent.context.tools.remember import drafted, intend, supporting
from agent.context.tools.search import RESULT_TOKENS
from agent.prompts.markers import fitting
from agent.services.memories.intents import Intent
from agent.services.memories.operations import Keeping
from agent.services.tools import Result, To, tool
from agent.turn_state.running_turn import RunningTurn
from frames.rules.vocabulary import Support
from kairo_core.dates.zones import zone_of
from kairo_core.limits import QUERY_CHARS
from memory.models import Kind

ENTRY_CHARS = 8000


class Journalling(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)

    write: str = Field("", max_length=ENTRY_CHARS)
    query: str = Field("", max_length=QUERY_CHARS)
    quote: str = ""


@tool(
    Journalling,
    "Write a reflection in your journal, or else read it.",
    To.MODEL,
    topics="journal diary reflect",
    evidence=Support.RECALLED,
)
def journal(running: RunningTurn, asked: Journalling) -> Result:
    if asked.write:
        evidence = supporting(running, asked.quote)
        draft = drafted(running, Kind.JOURNAL, asked.write, {}, evidence)
        return intend(running, Intent("keep", Keeping(draft=draft), evidence.support is Support.USER_STATED))
    found = entry_lines(running, asked.query, zone_of(running.persona.owner), RESULT_TOKENS)
    return Result.listing(fitting(found, RESULT_TOKENS), "No entry matches." if asked.query else EMPTY)
