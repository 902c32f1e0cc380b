"""Adding, reinforcing and revising memories."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum, auto
from operator import attrgetter
from typing import Any

from kairo_core.errors import Conflict
from kairo_core.models import Persona
from memory import privacy, trust
from memory.capture import from_origins
from memory.enclosures import enclose
from memory.models import Actor, Change, Kind, Memory, Source
from memory.provenance import refs_of, sources_of, versions_of
from memory.records import likeness, retellings, sharing
from memory.records.drafts import Draft, note_confidence
from memory.records.writer import Writer, writing

# Each reinforcement closes this share of the gap to certainty.
REINFORCEMENT = 0.2
MOST_HISTORY = 200
CARRIED_OVER = ("kind", "confidence", "protected", "source_episodes", *privacy.GRANTS)
# Correcting the account of an event does not move the event.
KEEP_THEIR_DATE = (Kind.EPISODE, Kind.JOURNAL, Kind.SUMMARY)


class Effect(StrEnum):
    ADDED = auto()
    REINFORCED = auto()
    # Something that was said later already holds, so it is stored as superseded.
    OUTDATED = auto()
    # It is there already, or it was forgotten or corrected after it was said.
    UNCHANGED = auto()


@dataclass(frozen=True, slots=True)
class Recorded:
    memory: Memory
    outcome: Effect


def record(persona: Persona, draft: Draft, by: Actor) -> Recorded:
    """Saying a thing again reinforces it, and a newer claim supersedes an older, by when each was said."""
    with writing(persona, by) as writer:
        if draft.origin and (known := from_origins(persona, [draft.origin]).first()):
            return Recorded(known, Effect.UNCHANGED)
        memory = draft.as_memory(by, writer.now)
        enclose(persona, memory)
        alike = likeness.alike(persona, memory)
        if by != Actor.OWNER and (settled := [old for old in alike if likeness.settles(old, memory)]):
            return Recorded(settled[0], Effect.UNCHANGED)
        rivals = [old for old in alike if old.is_current]
        if same := next((old for old in rivals if likeness.repeats(old, memory, draft.details)), None):
            if by == Actor.OWNER:
                same = _with_grants_of(writer, same, memory)
            return _repeat(writer, same, memory, protect=bool(draft.protected))
        if rivals and memory.kind == Kind.RELATIONSHIP and "sentiment" not in draft.details:
            memory.details["sentiment"] = rivals[0].details["sentiment"]
        privacy.inherit(memory, sources_of(persona, memory), stated=draft.access_grants is not None)
        memory.advice = memory.advice or trust.advice_on(persona, memory, contradicts=bool(rivals))
        return _take_slot(writer, memory, rivals)


def revise(
    memory: Memory,
    by: Actor,
    text: str | None = None,
    details: Mapping[str, Any] | None = None,
    *,
    origin: str = "",
    evidence: Iterable[str] = (),
    told_by: str = "",
    advice: str = "",
) -> Memory:
    """Supersedes a memory with a new one. The old one is kept. Details that are not given carry over."""
    with writing(memory.persona, by) as writer:
        old = _changeable(writer.fresh(memory))
        if old.kind == Kind.RAW:
            raise Conflict("A raw memory is what was said, and cannot be revised. Forget it, or add a note.")
        draft = _revised(old, old.text if text is None else text, details or {})
        new = draft.as_memory(by, writer.now)
        if (new.text, new.details) == (old.text, old.details):
            return old
        new.origin, new.derived_from = origin, [old.ref, *evidence]
        privacy.inherit(new, sources_of(writer.persona, new), stated=True)
        new.times_accessed, new.last_accessed_at = old.times_accessed, old.last_accessed_at
        # Only the user's own words are in the profile.
        if new.text == old.text or (by == Actor.OWNER and not told_by):
            new.lasting = old.lasting
        if told_by:
            new.source_entity, new.advice = told_by, advice
        if old.source_type == Source.FRAME:
            new.slot, new.in_frame = old.slot, old.in_frame
        enclose(writer.persona, new)
        others = [rival for rival in likeness.rivals(writer.persona, new) if rival != old]
        _supersede(writer, [old, *others], new)
        if by == Actor.OWNER and new.text != old.text:
            mistaken = retellings.words_of([old]) - retellings.words_of([new])
            retellings.withdraw(writer, versions_of(old), mistaken)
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
        memory.confidence = trust.checked_share(confidence, "confidence")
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


def keep_the_latest(writer: Writer, memory: Memory) -> None:
    """For a memory that comes back: another may have taken its place meanwhile. The one said later holds."""
    if memory.is_current:
        *older, latest = sorted(
            [memory, *likeness.rivals(writer.persona, memory)], key=attrgetter("last_said_at")
        )
        for loser in older:
            retire(writer, loser, latest)


def retire(writer: Writer, memory: Memory, successor: Memory | None) -> None:
    memory.superseded_at, memory.superseded_by, memory.in_frame = writer.now, successor, False
    writer.save(memory, Change.Action.SUPERSEDED)


def _revised(old: Memory, text: str, details: Mapping[str, Any]) -> Draft:
    """The same words keep their source, and the advice on it. New words owe nothing to the old quote."""
    kept = {name: getattr(old, name) for name in CARRIED_OVER}
    if text == old.text:
        kept |= {"source_type": old.source_type, "source_entity": old.source_entity, "advice": old.advice}
    elif "quote" in old.details:
        details = {"quote": "", **details}
    if old.source_type == Source.FRAME:
        kept["source_type"] = Source.FRAME
    said_at = old.said_at if old.kind in KEEP_THEIR_DATE else None
    return Draft(**kept, text=text, details={**old.details, **details}, said_at=said_at)


def _with_grants_of(writer: Writer, same: Memory, again: Memory) -> Memory:
    """Adds the readers, subjects and consents that the owner gave with a repetition."""
    if not any(getattr(again, name) for name in privacy.GRANTS):
        return same
    privacy.inherit(again, sources_of(writer.persona, again), stated=True)
    joined = {name: [*getattr(same, name), *getattr(again, name)] for name in privacy.GRANTS}
    return sharing.share(same, writer.by, **joined)


def _repeat(writer: Writer, same: Memory, again: Memory, *, protect: bool) -> Recorded:
    """The memory that is there takes what the repetition adds: evidence, protection, or a slot."""
    if protect and not same.protected:
        same.protected = True
        writer.save(same, Change.Action.PROTECTED)
    # Neither an outsider nor the model can vouch for a thing by saying it twice.
    unbacked = writer.by == Actor.OUTSIDE or (again.source_type == Source.INFERENCE and not refs_of(again))
    grew = not unbacked and _reinforce(writer, same, refs_of(again), again.said_at, again.source_episodes)
    if again.kind in likeness.CLAIMS and again.slot and not same.slot:
        same.details |= {name: again.details[name] for name in ("subject", "attribute")}
        writer.save(same, Change.Action.UPDATED)
        keep_the_latest(writer, same)
    return Recorded(same, Effect.REINFORCED if grew else Effect.UNCHANGED)


def _reinforce(
    writer: Writer, memory: Memory, evidence: list[str], said_at: datetime, episodes: Container[str] = ()
) -> bool:
    cited = set(refs_of(memory))
    fresh = [ref for ref in dict.fromkeys(evidence) if ref not in cited]
    if evidence and not fresh:
        return False
    memory.derived_from += [ref for ref in fresh if ref not in episodes]
    memory.source_episodes += [ref for ref in fresh if ref in episodes]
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
        return Recorded(memory, Effect.OUTDATED)
    memory.protected = memory.protected or any(old.protected for old in rivals)
    _supersede(writer, rivals, memory)
    return Recorded(memory, Effect.ADDED)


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
    if memory.replaced:
        raise Conflict("This memory was set aside, with the message that it came from.")
    if memory.superseded_at:
        raise Conflict("This memory has been superseded. Change the one that took its place.")
    return memory
