"""Recall on every turn. It never fails one."""

import logging
from collections.abc import Sequence
from zoneinfo import ZoneInfo

from agent.gate.asking import denies_a_record, without_asking
from agent.gate.consulting import Consultation
from agent.gate.excerpts import said_by
from agent.memories.standing import contribution_of, standing_memory
from agent.models import Turn
from agent.prompts.parts import Contribution
from agent.prompts.profile import Profile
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


def recall_standing(running: RunningTurn, profile: Profile) -> tuple[tuple[Contribution, ...], set[str]]:
    """The session's standing memory, and the ids of the memories that it shows."""
    try:
        standing = standing_memory(running.session, profile)
    except Exception as error:
        _fail_open(running, "standing memory", error)
        return (), set()
    return contribution_of(standing), set(standing.memories)


def recall_memories(
    running: RunningTurn, zone: ZoneInfo, consulted: Consultation, held: set[str]
) -> list[Recalled]:
    in_history = Exclusion(running.session.uid, running.history.from_depth)
    try:
        recall = rank(
            running.persona, query_of(running.words), limit=2 * MOST_MEMORIES, zone=zone, exclude=in_history
        )
    except Exception as error:
        _fail_open(running, "memory", error)
        return []
    relevant = [hit for hit in recall.hits if hit.relevant]
    # A standing memory that the message bears on is used as much as one that recall brings.
    running.recalled += [f"memory:{hit.id}" for hit in relevant if hit.id.hex in held]
    hits = [hit for hit in relevant if hit.origin not in consulted.refs and hit.id.hex not in held]
    if consulted.outcome is not Turn.Gate.SILENT:
        hits = [hit for hit in hits if tells_something(hit)]
    recalled = as_recalled(hits[:MOST_MEMORIES], zone)
    running.recalled += [memory.ref for memory in recalled]
    refs = [memory.ref for memory in recalled[:MOST_ACTIVATED]]
    running.pending.append(reducers.retrieval(running.handle, "memory", refs, degraded=recall.degraded))
    running.witnesses += [Witness(Support.RECALLED, memory.text, memory.ref) for memory in recalled]
    return recalled


def _fail_open(running: RunningTurn, store: str, error: Exception) -> None:
    """The boundary at which memory fails open. The trace must show it, and the log must hold no dialogue."""
    logger.error("Reading %s failed in turn %s: %s", store, running.turn.uid, type(error).__name__)
    running.pending.append(reducers.retrieval(running.handle, store, (), failed=type(error).__name__))
    running.notice("Memory could not be searched, so this answer was written without it.")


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
        Recalled(
            f"memory:{hit.id}", _label(hit, zone), hit.text, hit.score, hit.speaker == "assistant", hit.origin
        )
        for hit in hits
    ]


def _label(hit: Hit, zone: ZoneInfo) -> str:
    what = said_by(hit.speaker) if hit.speaker else hit.kind
    return f"{hit.said_at.astimezone(zone):%Y-%m-%d} {what}"
