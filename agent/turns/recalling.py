"""Recall on every turn. It never fails one."""

import logging
from collections.abc import Sequence
from zoneinfo import ZoneInfo

from agent.gate.asking import denies_a_record, without_asking
from agent.gate.consulting import Consultation
from agent.gate.excerpts import said_by
from agent.models import Turn
from agent.prompts.request import MOST_MEMORIES, Recalled
from agent.turns import reducers
from agent.turns.evidence import Witness
from agent.turns.running import RunningTurn
from frames.rules.vocabulary import Support
from kairo_core.limits import QUERY_CHARS
from memory.recall import Exclusion, Hit, rank

logger = logging.getLogger(__name__)

# Only the best few become active: each is a row in the ledger now, and another when it is evicted.
MOST_ACTIVATED = 3


def recall_memories(running: RunningTurn, zone: ZoneInfo, consulted: Consultation) -> list[Recalled]:
    held = Exclusion(running.session.uid, running.history.from_depth)
    try:
        recall = rank(running.persona, query_of(running.words), limit=MOST_MEMORIES, zone=zone, exclude=held)
    except Exception as error:
        # The boundary at which memory fails open. The trace must show it, and the log must hold no dialogue.
        logger.error("Recall failed in turn %s: %s", running.turn.uid, type(error).__name__)
        running.pending.append(reducers.retrieval(running.handle, "memory", (), failed=type(error).__name__))
        running.notice("Memory could not be searched, so this answer was written without it.")
        return []
    hits = [hit for hit in recall.hits if hit.relevant and hit.origin not in consulted.refs]
    if consulted.outcome is not Turn.Gate.SILENT:
        hits = [hit for hit in hits if tells_something(hit)]
    recalled = as_recalled(hits, zone)
    refs = [memory.ref for memory in recalled[:MOST_ACTIVATED]]
    running.pending.append(reducers.retrieval(running.handle, "memory", refs, degraded=recall.degraded))
    running.witnesses += [Witness(Support.RECALLED, memory.text, memory.ref) for memory in recalled]
    return recalled


def tells_something(hit: Hit) -> bool:
    """A question about the past is most like the last time that it was asked, which answers nothing."""
    if hit.speaker == "assistant":
        return not denies_a_record(hit.text)
    return not hit.speaker or bool(without_asking(hit.text).strip())


def query_of(words: str) -> str:
    """The start and the end of a long message, where the question usually stands."""
    half = QUERY_CHARS // 2 - 1
    return words if len(words) <= QUERY_CHARS else f"{words[:half]}\n{words[-half:]}"


def as_recalled(hits: Sequence[Hit], zone: ZoneInfo) -> list[Recalled]:
    return [
        Recalled(f"memory:{hit.id}", _label(hit, zone), hit.text, hit.score, hit.speaker == "assistant")
        for hit in hits
    ]


def _label(hit: Hit, zone: ZoneInfo) -> str:
    what = said_by(hit.speaker) if hit.speaker else hit.kind
    return f"{hit.said_at.astimezone(zone):%Y-%m-%d} {what}"
