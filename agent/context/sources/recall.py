"""Recall on every turn."""

from collections.abc import Sequence
from zoneinfo import ZoneInfo

from agent.context.gate.excerpts import said_by
from agent.context.gate.questions import denies_a_record, without_asking
from agent.context.sources.base import Found, Inquiry
from agent.models import Turn
from agent.prompts.request import MOST_MEMORIES, Recalled
from agent.services.memories.lines import current_hits
from agent.turn_state import reducers
from agent.turn_state.running_turn import RunningTurn
from agent.turn_state.witnesses import Witness
from frames.rules.vocabulary import Support
from memory.recall import Exclusion, Hit, Recall, rank


def read(inquiry: Inquiry) -> Found:
    running, earlier = inquiry.running, inquiry.found
    left_out = Exclusion(running.session.uid, running.history.from_depth)
    recall = rank(
        running.persona, inquiry.query, limit=2 * MOST_MEMORIES, zone=inquiry.zone, exclude=left_out
    )
    relevant = {f"memory:{hit.id}": hit for hit in relevant_hits(running, recall)}
    hits = [
        hit for ref, hit in relevant.items() if ref not in earlier.shown and hit.origin not in earlier.shown
    ]
    if earlier.gate is not Turn.Gate.SILENT:
        hits = [hit for hit in hits if tells_something(hit)]
    recalled = as_recalled(hits[:MOST_MEMORIES], inquiry.zone)
    refs = [memory.ref for memory in recalled]
    active = reducers.retrieval(
        running.handle, "memory", refs[: reducers.MOST_ACTIVATED], degraded=recall.degraded
    )
    return Found(
        memories=tuple(recalled),
        # A standing memory that the message bears on is used as much as one that recall brings.
        used=(*(ref for ref in relevant if ref in earlier.shown), *refs),
        witnesses=tuple(Witness(Support.RECALLED, memory.text, memory.ref) for memory in recalled),
        observations=(active,),
    )


def relevant_hits(running: RunningTurn, recall: Recall) -> list[Hit]:
    return current_hits(running.persona, [hit for hit in recall.hits if hit.relevant], running.currency)


def tells_something(hit: Hit) -> bool:
    """A question about the past is most like the last time that it was asked, which answers nothing."""
    if hit.speaker == "assistant":
        return not denies_a_record(hit.text)
    return not hit.speaker or bool(without_asking(hit.text).strip())


def as_recalled(hits: Sequence[Hit], zone: ZoneInfo) -> list[Recalled]:
    return [
        Recalled(
            f"memory:{hit.id}", _label(hit, zone), hit.text, hit.score, hit.speaker == "assistant", hit.origin
        )
        for hit in hits
    ]


def _label(hit: Hit, zone: ZoneInfo) -> str:
    what = said_by(hit.speaker) if hit.speaker else hit.kind
    return f"{hit.said_at.astimezone(zone):%Y-%m-%d} {what}"
