"""The tools by which the model looks into the past: the archive for words, and memory for meaning."""

from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict, Field

from agent.context.gate.excerpts import excerpts_of
from agent.context.gate.topics import topic_from
from agent.context.gate.undelivered import searcher_for
from agent.context.sources.recall import as_recalled, relevant_hits, tells_something
from agent.prompts.markers import excerpt, fitting, item
from agent.prompts.request import MOST_MEMORIES
from agent.services.tools import Result, To, tool
from agent.turn_state.running_turn import RunningTurn
from frames.rules.vocabulary import Support
from kairo_core.dates.periods import NamedTime, named_time
from kairo_core.dates.zones import zone_of
from kairo_core.errors import Refused
from kairo_core.limits import QUERY_CHARS, clean
from memory.recall import rank

# The best comes first, so a window too small for this much loses the least.
RESULT_TOKENS = 900


class Searching(BaseModel):
    query: str = Field("", max_length=QUERY_CHARS)
    exact: bool = Field(False, description="Match as literal text")
    when: str = Field("", max_length=100, description="e.g. yesterday, March 2024")


class Recalling(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)

    query: str = Field(min_length=1, max_length=QUERY_CHARS)


@tool(
    Searching,
    "Find the exact words of earlier chats.",
    To.MODEL,
    topics="said told mentioned archive transcript quote",
    evidence=Support.RECALLED,
    essential=True,
)
def search_archive(running: RunningTurn, asked: Searching) -> Result:
    zone, searcher = zone_of(running.persona.owner), searcher_for(running)
    time = _time(asked.when.strip(), running, zone)
    if not (asked.query.strip() or time):
        raise Refused("Give a query, a time, or both.")
    topic = topic_from(asked.query, time)
    # A query with no words to look up, such as "???", can only be meant literally.
    literally = asked.query.strip() and (asked.exact or not topic.words)
    matches = searcher.containing(clean(asked.query), time) if literally else searcher.matches(topic)
    found = excerpts_of(searcher, matches, zone, RESULT_TOKENS)
    return Result.listing([(each.ref, each.line) for each in found], "No record: no earlier message matches.")


@tool(
    Recalling,
    "Search long-term memory by meaning.",
    To.MODEL,
    topics="recall memory memories know",
    evidence=Support.RECALLED,
    essential=True,
)
def recall(running: RunningTurn, asked: Recalling) -> Result:
    zone = zone_of(running.persona.owner)
    ranking = rank(running.persona, asked.query, limit=2 * MOST_MEMORIES, zone=zone)
    hits = [hit for hit in relevant_hits(running, ranking) if tells_something(hit)][:MOST_MEMORIES]
    lines = (
        (m.ref, item(f"{m.ref} {m.label}", excerpt(m.text, RESULT_TOKENS // 3)))
        for m in as_recalled(hits, zone)
    )
    return Result.listing(fitting(lines, RESULT_TOKENS), f"No memory matches. {ranking.degraded}".strip())


def _time(words: str, running: RunningTurn, zone: ZoneInfo) -> NamedTime | None:
    if not words:
        return None
    if time := named_time(f"in {words}", running.question.at, zone, about_the_past=True):
        return time
    raise Refused("when: give a day such as 2024-03-09, a month, a year, or words such as last week.")
