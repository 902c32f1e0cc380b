"""Recall on every turn. It never fails one."""

from collections.abc import Sequence
from zoneinfo import ZoneInfo

from agent.context.gate.excerpts import said_by
from agent.context.gate.questions import denies_a_record, without_asking
from agent.context.sources.archive import Consultation
from agent.context.sources.standing import contribution_of, standing_memory
from agent.models import Turn
from agent.models.conversations import Role
from agent.prompts.parts import Contribution
from agent.prompts.profile import Profile
from agent.prompts.request import MOST_MEMORIES, Recalled
from agent.turn_state import reducers
from agent.turn_state.running_turn import RunningTurn
from agent.turn_state.witnesses import Witness
from frames.rules.vocabulary import Support
from kairo_core.db.batches import batched
from kairo_core.limits import QUERY_CHARS
from memory.recall import Exclusion, Hit, rank
from memory.records.actions import origins_under

UNSEARCHED = "Memory could not be searched, so this answer was written without it."


def recall_standing(running: RunningTurn, profile: Profile) -> tuple[tuple[Contribution, ...], set[str]]:
    """The session's standing memory, and the ids of the memories that it shows."""
    try:
        standing = standing_memory(running.session, profile)
    except Exception as error:
        running.fail_open("standing memory", error, UNSEARCHED)
        return (), set()
    return contribution_of(standing), set(standing.memories)


def recall_memories(
    running: RunningTurn, zone: ZoneInfo, consulted: Consultation, held: set[str]
) -> list[Recalled]:
    try:
        left_out = Exclusion(running.session.uid, running.history.from_depth, replaced_origins(running))
        recall = rank(
            running.persona, query_of(running.words), limit=2 * MOST_MEMORIES, zone=zone, exclude=left_out
        )
    except Exception as error:
        running.fail_open("memory", error, UNSEARCHED)
        return []
    relevant = [hit for hit in recall.hits if hit.relevant]
    # A standing memory that the message bears on is used as much as one that recall brings.
    running.recalled += [f"memory:{hit.id}" for hit in relevant if hit.id.hex in held]
    hits = [hit for hit in relevant if hit.origin not in consulted.refs and hit.id.hex not in held]
    if consulted.outcome is not Turn.Gate.SILENT:
        hits = [hit for hit in hits if tells_something(hit)]
    recalled = as_recalled(hits[:MOST_MEMORIES], zone)
    running.recalled += [memory.ref for memory in recalled]
    refs = [memory.ref for memory in recalled[: reducers.MOST_ACTIVATED]]
    running.pending.append(reducers.retrieval(running.handle, "memory", refs, degraded=recall.degraded))
    running.witnesses += [Witness(Support.RECALLED, memory.text, memory.ref) for memory in recalled]
    return recalled


def replaced_origins(running: RunningTurn) -> list[str]:
    """The messages that this turn replaces, and what they wrote. Memory sets those aside only once it settles."""
    origins = []
    for seqs in batched(running.switch.left):
        for message in running.session.messages.filter(seq__in=seqs):
            origins += [message.ref, *(origins_under(message.ref) if message.role == Role.ASSISTANT else ())]
    return origins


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
