"""The tool by which the model writes in its journal, and reads it."""

from pydantic import BaseModel, ConfigDict, Field

from agent.journal.showing import EMPTY, entry_lines
from agent.memories.intents import Intent
from agent.memories.operations import Keeping
from agent.prompts.markers import fitting
from agent.tools.base import Result, tool
from agent.tools.remembering import drafted, intend, supporting
from agent.tools.searching import RESULT_TOKENS
from agent.turns.running import RunningTurn
from frames.rules.vocabulary import Support
from kairo_core.limits import QUERY_CHARS
from kairo_core.zones import zone_of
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
