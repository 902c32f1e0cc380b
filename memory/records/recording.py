"""Adding, reinforcing and revising memories."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum, auto
from typing import Any

from django.db.models import Q, QuerySet

from kairo_core.errors import Conflict
from kairo_core.models import Persona
from memory import privacy, trust
from memory.capture import from_origins
from memory.models import Actor, Change, Kind, Memory, Source
from memory.provenance import sources_of
from memory.records.drafts import Draft, note_confidence
from memory.records.writing import Writer, writing

# Each reinforcement closes this share of the gap to certainty.
REINFORCEMENT = 0.2
MOST_HISTORY = 200
MOST_PER_TURN = 32
CARRIED_OVER = (
    "kind", "confidence", "protected", "source_episodes", "subject_ids", "access_grants", "consent_grants",
)  # fmt: skip


class Outcome(StrEnum):
    ADDED = auto()
    REINFORCED = auto()
    # Something that was said later already holds, so it is stored as superseded.
    OUTDATED = auto()
    # It is there already, or it was forgotten or corrected after it was said.
    UNCHANGED = auto()


@dataclass(frozen=True, slots=True)
class Recorded:
    memory: Memory
    outcome: Outcome


def record(persona: Persona, draft: Draft, by: Actor) -> Recorded:
    """Saying a thing again reinforces it, and a newer claim supersedes an older, by when each was said."""
    with writing(persona, by) as writer:
        if draft.origin and (known := from_origins(persona, [draft.origin]).first()):
            return Recorded(known, Outcome.UNCHANGED)
        memory = draft.as_memory(by, writer.now)
        alike = list(_alike(persona, memory))
        if by != Actor.OWNER and (settled := next((old for old in alike if _settles(old, memory)), None)):
            return Recorded(settled, Outcome.UNCHANGED)
        standing = [old for old in alike if old.is_current]
        if same := next((old for old in standing if _says_the_same(old, memory)), None):
            grew = _reinforce(writer, same, memory.derived_from, memory.said_at)
            return Recorded(same, Outcome.REINFORCED if grew else Outcome.UNCHANGED)
        privacy.inherit(memory, sources_of(persona, memory), stated=draft.access_grants is not None)
        rivals = [old for old in standing if memory.slot and old.slot == memory.slot]
        memory.advice = memory.advice or trust.advice_on(persona, memory, contradicts=bool(rivals))
        return _take_slot(writer, memory, rivals)


def stands_alone(persona: Persona, memory: Memory, entity: str) -> bool:
    """Whether recording it would touch, or give away, nothing that the entity did not write itself."""
    own = (
        old.source_entity == entity and old.is_current and entity in privacy.audience(old)
        for old in _alike(persona, memory)
    )
    return all(own)


def revise(
    memory: Memory,
    by: Actor,
    text: str | None = None,
    details: Mapping[str, Any] | None = None,
    *,
    origin: str = "",
) -> Memory:
    """Supersedes a memory with a new one. The old one is kept. Details that are not given carry over."""
    with writing(memory.persona, by) as writer:
        old = _changeable(writer.fresh(memory))
        kept = {name: getattr(old, name) for name in CARRIED_OVER}
        reworded = text is not None and text != old.text
        draft = Draft(
            **kept,
            text=old.text if text is None else text,
            details={
                **old.details,
                **({"quote": ""} if reworded and "quote" in old.details else {}),
                **(details or {}),
            },
            source_type=Source.FRAME if old.source_type == Source.FRAME else Source.EXPERIENCE,
            derived_from=[old.ref],
            origin=origin,
        )
        new = draft.as_memory(by, writer.now)
        if old.source_type == Source.FRAME:
            new.slot, new.in_frame = old.slot, old.in_frame
        others = _alike(memory.persona, new).exclude(pk=old.pk)
        _supersede(writer, [old, *(other for other in others if other.is_current)], new)
        return new


def reinforce(memory: Memory, by: Actor, evidence: Iterable[str] = ()) -> Memory:
    """Raises a memory's confidence. Evidence that it already cites raises nothing."""
    with writing(memory.persona, by) as writer:
        memory = _changeable(writer.fresh(memory))
        _reinforce(writer, memory, list(evidence), writer.now)
        return memory


def set_confidence(memory: Memory, by: Actor, confidence: float) -> Memory:
    with writing(memory.persona, by) as writer:
        memory = _changeable(writer.fresh(memory))
        memory.confidence = confidence
        note_confidence(memory, "assessed", by, writer.now)
        writer.save(memory, Change.Action.UPDATED)
        return memory


def record_use(playbook: Memory, by: Actor, *, worked: bool) -> Memory:
    with writing(playbook.persona, by) as writer:
        playbook = _changeable(writer.fresh(playbook))
        if playbook.kind != Kind.PLAYBOOK:
            raise Conflict("Only a playbook has uses.")
        uses, rate = playbook.details["uses"], playbook.details["success_rate"]
        playbook.details |= {"uses": uses + 1, "success_rate": (uses * rate + worked) / (uses + 1)}
        writer.save(playbook, Change.Action.UPDATED)
        return playbook


def take_back(persona: Persona, origins: Iterable[str], taken: bool) -> None:
    """Sets aside what a replaced answer wrote, and lets what that superseded stand again. Or the reverse."""
    written = Memory.objects.filter(persona=persona, origin__gt="", replaced=not taken)
    with writing(persona, Actor.SYSTEM) as writer:
        for origin in origins:
            for memory in written.filter(origin__in=[f"{origin}#{place}" for place in range(MOST_PER_TURN)]):
                memory.replaced = taken
                writer.save(memory, None)
                for earlier in memory.supersedes.all() if memory.superseded_at is None else ():
                    earlier.superseded_at = None if taken else writer.now
                    writer.save(earlier, Change.Action.RESTORED if taken else Change.Action.SUPERSEDED)


def retire(writer: Writer, memory: Memory, successor: Memory | None) -> None:
    memory.superseded_at, memory.superseded_by, memory.in_frame = writer.now, successor, False
    writer.save(memory, Change.Action.SUPERSEDED)


def _alike(persona: Persona, memory: Memory) -> QuerySet[Memory]:
    """The memories with its words or its slot. Each half has its own partial index."""
    own = Memory.objects.filter(persona=persona)
    same_words = own.filter(fingerprint=memory.fingerprint) if memory.fingerprint else own.none()
    same_slot = own.filter(slot__gt="", slot=memory.slot, superseded_at=None) if memory.slot else own.none()
    return Memory.objects.filter(
        Q(pk__in=same_words.values("pk")) | Q(pk__in=same_slot.values("pk"))
    ).order_by("-pk")


def _settles(old: Memory, new: Memory) -> bool:
    """Whether `old` was taken back after `new` was said. Reprocessing must not undo that."""
    taken_back = old.forgotten_at or old.superseded_at
    if taken_back is None or new.said_at > taken_back:
        return False
    if old.fingerprint != new.fingerprint or old.fingerprint is None:
        return bool(old.forgotten_at)
    corrected = old.superseded_by is not None and old.ref in old.superseded_by.derived_from
    return bool(old.forgotten_at) or corrected or new.said_at <= old.last_said_at


def _says_the_same(old: Memory, new: Memory) -> bool:
    return (
        new.fingerprint is not None
        and old.fingerprint == new.fingerprint
        and old.gloss == (new.gloss or old.gloss)
    )


def _reinforce(writer: Writer, memory: Memory, evidence: list[str], said_at: datetime) -> bool:
    fresh = [ref for ref in evidence if ref not in memory.derived_from]
    if evidence and not fresh:
        return False
    memory.derived_from = [*memory.derived_from, *fresh]
    memory.confidence += REINFORCEMENT * (1 - memory.confidence)
    memory.confirmed_at = max(memory.last_said_at, said_at)
    if memory.kind == Kind.BELIEF:
        memory.details["reinforcements"] += 1
    note_confidence(memory, "reinforced", writer.by, writer.now)
    writer.save(memory, Change.Action.REINFORCED)
    return True


def _take_slot(writer: Writer, memory: Memory, rivals: list[Memory]) -> Recorded:
    if later := next((old for old in rivals if old.last_said_at > memory.said_at), None):
        memory.superseded_at, memory.superseded_by = writer.now, later
        writer.add([memory])
        return Recorded(memory, Outcome.OUTDATED)
    _supersede(writer, rivals, memory)
    return Recorded(memory, Outcome.ADDED)


def _supersede(writer: Writer, old: list[Memory], new: Memory) -> None:
    if new.kind == Kind.RELATIONSHIP and old:
        before = old[0]
        stood = {
            "at": before.said_at.isoformat(),
            "sentiment": before.details["sentiment"],
            "text": before.text,
        }
        history = [*before.details["history"], stood][-MOST_HISTORY:]
        new.details |= {"history": history, "interactions": before.details["interactions"] + 1}
    writer.add([new])
    for memory in old:
        retire(writer, memory, new)


def _changeable(memory: Memory) -> Memory:
    if memory.forgotten_at:
        raise Conflict("This memory is forgotten. Recover it first.")
    if not memory.is_current:
        raise Conflict("This memory has been superseded. Change the one that took its place.")
    return memory
