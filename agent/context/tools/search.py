"""The tools by which the model looks into the past: the archive for words, and memory for meaning."""

from collections.abc import Iterable
from dataclasses import replace
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict, Field

from agent.context.briefing.offers import from_archive, from_memory
from agent.context.briefing.selection import Offer
from agent.context.gate.topics import topic_from
from agent.context.gate.undelivered import searcher_for
from agent.prompts.briefing import CHAT_ID_CHARS
from agent.prompts.markers import item
from agent.services.tools import Result, To, tool
from agent.turn_state.running_turn import RunningTurn
from frames.rules.vocabulary import Support
from kairo_core.dates.periods import NamedTime, named_time
from kairo_core.dates.zones import zone_of
from kairo_core.errors import Refused
from kairo_core.limits import QUERY_CHARS, clean
from memory.recall import Exclusion, past_of

PAGE_SIZE, LAST_PAGE = 6, 50
# The best comes first, so a window too small for this much loses the least.
RESULT_TOKENS = 1200


class Looking(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)

    query: str = Field("", max_length=QUERY_CHARS)
    when: str = Field("", max_length=100, description="e.g. yesterday, since March")
    page: int = Field(1, ge=1, le=LAST_PAGE)


class Searching(Looking):
    exact: bool = Field(False, description="Match as literal text")
    chat: str = Field("", pattern=rf"^([0-9a-f]{{{CHAT_ID_CHARS}}})?$", description="A chat's id, to read it")


class Recalling(Looking):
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
    zone = zone_of(running.persona.owner)
    searcher, time = (
        replace(searcher_for(running), most=asked.page * PAGE_SIZE + 1),
        _time(asked.when, running, zone),
    )
    topic = topic_from(asked.query, time)
    if asked.chat:
        matches = searcher.of_chat(asked.chat)
    elif asked.query and (asked.exact or not topic.words):
        # A query with no words to look up, such as "???", can only be meant literally.
        matches = searcher.containing(clean(asked.query), time)
    elif asked.query or time:
        matches = searcher.matches(topic)
    else:
        raise Refused("Give a query, a time, or a chat.")
    return _page(from_archive(searcher, matches, zone), asked.page, "No record: no earlier message matches.")


@tool(
    Recalling,
    "Search long-term memory by meaning.",
    To.MODEL,
    topics="recall memory memories know",
    evidence=Support.RECALLED,
    essential=True,
)
def recall(running: RunningTurn, asked: Recalling) -> Result:
    persona, zone = running.persona, zone_of(running.persona.owner)
    time = _time(asked.when, running, zone)
    during = Exclusion(
        outside=(time.since.timestamp(), time.until.timestamp()) if time else None, sight=running.sight
    )
    past = past_of(persona, asked.query, running.question.at, zone, is_asked_for=True, exclude=during)
    matches = [bearing for bearing in past.bearings if not bearing.lead]
    offers = from_memory(persona, matches, asked.query, running.currency, zone)
    return _page(offers, asked.page, f"No memory matches. {past.degraded}".strip())


def _page(offers: Iterable[Offer], page: int, otherwise: str) -> Result:
    """So many matches, each with the message beside it."""
    every = list(offers)
    matches = [offer.key for offer in every if not offer.lead]
    wanted = matches[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]
    shown = {
        offer.key: offer
        for offer in every
        if (offer.lead or offer.key) in wanted and not (offer.lead and offer.key in matches)
    }
    each = RESULT_TOKENS // max(len(shown), 1)
    result = Result.listing(
        ((offer.line.ref, _item(offer, each)) for offer in shown.values()),
        "There are no more." if matches else otherwise,
    )
    if len(matches) > page * PAGE_SIZE:
        return replace(result, text=f"{result.text}More follow on page {page + 1}.")
    return result


def _item(offer: Offer, tokens: int) -> str:
    """A memory is named, so that the model can tend it, and a chat, so that it can be read."""
    line = offer.line
    name = line.ref if line.ref.startswith("memory:") else ""
    chat = f"chat {line.chat_id}" if line.chat else ""
    label, fuller = (
        f"{name} {chat} {line.at:%a %Y-%m-%d %H:%M} {line.label}",
        replace(line, text=offer.fuller),
    )
    return item(label, offer.fuller if offer.fuller and fuller.tokens <= tokens else line.text)


def _time(words: str, running: RunningTurn, zone: ZoneInfo) -> NamedTime | None:
    if not words:
        return None
    if time := named_time(f"in {words}", running.question.at, zone, about_the_past=True):
        return time
    raise Refused("when: give a day such as 2024-03-09, a month, a year, or words such as last week.")
