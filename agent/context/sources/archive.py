"""Consults the archive when a message asks what was said before."""

from dataclasses import replace
from uuid import UUID

from agent.context.briefing.offers import from_archive
from agent.context.gate.undelivered import searcher_for
from agent.context.sources.base import Found, Inquiry, present
from agent.models import Turn
from agent.prompts.markers import item, section
from agent.prompts.parts import Stored
from agent.turn_state import reducers
from agent.turn_state.running_turn import RunningTurn
from frames.rules.vocabulary import Source
from kairo_core.text.words import estimate_tokens

Gate = Turn.Gate
NAME = "archive"

NO_RECORD = (
    "Nothing was found. Unless this conversation shows it, say that you have no record of it. Do not guess."
)
NO_EXACT_WORDS = (
    "No message has those words. If the notes above answer the question, use them. "
    "If not, say that you have no record of it. Do not guess."
)
UNAVAILABLE = "The search failed. Say that you cannot check right now, and not that it was never said."


def read(inquiry: Inquiry) -> Found:
    running = inquiry.running
    if not inquiry.topic:
        return Found()
    searcher = searcher_for(running)
    matches = searcher.matches(inquiry.topic)
    return Found(
        offers=tuple(from_archive(searcher, matches, inquiry.zone, _whole_in_history(running))), searched=True
    )


def verdict(inquiry: Inquiry) -> Found:
    """It is read after the briefing, which may have the answer in other words."""
    found, topic, handle = inquiry.found, inquiry.topic, inquiry.running.handle
    if not topic:
        return Found(gate=Gate.SILENT)
    # In another language the topic's words cannot be picked out, and recall decides.
    answers = [
        offer.key
        for offer in found.offers
        if offer.answers or (not topic.is_english and offer.matches and offer.line.chat)
    ]
    if answers:
        return Found(
            observations=(reducers.retrieval(handle, NAME, (), found=len(answers)),), gate=Gate.MATCHED
        )
    nothing = NO_EXACT_WORDS if found.used or (found.briefing and found.briefing.lines) else NO_RECORD
    line = item("result", nothing if found.searched else UNAVAILABLE)
    note = section(
        NAME, Source.SYSTEM, "A search of earlier conversations:", [("", line)], estimate_tokens(line)
    )
    parts = present(note and replace(note, provenance=()))
    if not found.searched:
        return Found(parts)
    doubt = reducers.empty_retrieval(handle, NAME, " ".join(topic.words))
    return Found(parts, observations=(doubt,), gate=Gate.NO_RECORD)


def _whole_in_history(running: RunningTurn) -> set[UUID]:
    """History cuts the middle out of a long message, and the match may be there."""
    whole = {p.body for said in running.history.said for p in said.pieces if isinstance(p, Stored)}
    keys = {message.pk for message in running.history.messages if message.text.body in whole}
    shown = running.session.messages.filter(depth__gte=running.history.from_depth).values_list("pk", "uid")
    return {uid for key, uid in shown if key in keys}
