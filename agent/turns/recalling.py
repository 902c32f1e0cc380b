"""Recall on every turn. It never fails one."""

import logging
from collections.abc import Sequence
from zoneinfo import ZoneInfo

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
SPEAKERS = {"user": "the user said", "assistant": "you said"}


def recall_memories(running: RunningTurn, zone: ZoneInfo) -> list[Recalled]:
    held = Exclusion(running.session.uid, running.history.from_depth)
    try:
        recall = rank(running.persona, query_of(running.words), limit=MOST_MEMORIES, zone=zone, exclude=held)
    except Exception as error:
        # The boundary at which memory fails open. The trace must show it, and the log must hold no dialogue.
        logger.error("Recall failed in turn %s: %s", running.turn.uid, type(error).__name__)
        running.pending.append(reducers.retrieval(running.handle, "memory", (), failed=type(error).__name__))
        running.notice("Memory could not be searched, so this answer was written without it.")
        return []
    recalled = as_recalled([hit for hit in recall.hits if hit.relevant], zone)
    refs = [memory.ref for memory in recalled[:MOST_ACTIVATED]]
    running.pending.append(reducers.retrieval(running.handle, "memory", refs, degraded=recall.degraded))
    running.witnesses += [Witness(Support.RECALLED, memory.text, memory.ref) for memory in recalled]
    return recalled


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
    what = SPEAKERS.get(hit.speaker, f"{hit.speaker} said") if hit.speaker else hit.kind
    return f"{hit.said_at.astimezone(zone):%Y-%m-%d} {what}"
