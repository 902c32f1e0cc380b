"""What memory learns of each committed frame: its history, and a copy of each globally authored field."""

from collections import defaultdict
from typing import Any

from agent.services.will.rules import Direction, Status
from agent.sessions.scope import FIELD, enclosure_of_field
from frames.models import Frame
from frames.rules.overlay import Difference
from frames.rules.values import Field
from frames.rules.vocabulary import DURABLE, Decision, Dimension, Persistence, Reason, Source
from frames.store import committed
from memory.currency import Line, Voice
from memory.enclosures import within
from memory.models import Actor, FrameRecord, Kind, Memory
from memory.models import Source as MemorySource
from memory.provenance import versions_of
from memory.records import copies
from memory.records.details import LINE_CHARS
from memory.records.drafts import Draft
from memory.records.writer import Writer, writing

COPIED_AS: dict[Dimension, tuple[Kind, dict[str, Any]]] = {
    Dimension.BELIEFS: (Kind.BELIEF, {}),
    Dimension.IDENTITY: (Kind.BELIEF, {"scope": "self"}),
    Dimension.PREFERENCES: (Kind.BELIEF, {"domain": "preferences"}),
    Dimension.RELATIONSHIPS: (Kind.BELIEF, {"scope": "relational"}),
    Dimension.GOALS: (Kind.GOAL, {}),
    Dimension.WILL: (Kind.GOAL, {"type": "exploration"}),
}
GOAL_STATUS = {
    Status.PROPOSED: "paused",
    Status.ADOPTED: "active",
    Status.SUSPENDED: "paused",
    Status.DECLINED: "abandoned",
    Status.FULFILLED: "completed",
    Status.ABANDONED: "abandoned",
}
OTHERWISE: tuple[Kind, dict[str, Any]] = (Kind.NOTE, {"type": "insight"})


def record_frame(frame: Frame) -> list[Difference]:
    """Returns what changed. Deliveries may overtake each other, so each copy follows the field as it is now."""
    changes = committed.changed_by(frame)
    authored = [change for change in changes if _is_copied(change.after) or _is_copied(change.before)]
    if authored:
        by = Actor.PERSONA if frame.candidate.turn else Actor.OWNER
        with writing(frame.persona, by) as writer:
            present, undone = committed.frame_at(frame.persona).fields, committed.undone_by(frame)
            for change in authored:
                _mirror(writer, change, present.get(change.address), change.address in undone)
    record = FrameRecord(
        persona=frame.persona,
        revision=frame.revision,
        committed_at=frame.created_at,
        changes=_summary(changes),
    )
    FrameRecord.objects.bulk_create([record], ignore_conflicts=True)
    return changes


def link_to(field: Field) -> str:
    """The origin of its copy."""
    return f"{FIELD}{field.origin}"


def field_of(copy: Memory) -> Field:
    """The version that it copies. A revision that 0.1.0 stored has only the link of the copy that it revised."""
    linked = next(version for version in versions_of(copy) if version.origin.startswith(FIELD))
    history = committed.history_of(copy.persona, int(linked.origin.removeprefix(FIELD)))
    return next(
        (field for field in history if text_of(field.address.key, field.value) == copy.text), history[0]
    )


def line_of(field: Field) -> Line:
    made = field.provenance
    sources = (made.evidence.ref,) if made.evidence and made.evidence.ref else ()
    text = text_of(field.address.key, field.value)
    return Line(link_to(field), text, Voice.RECORD, made.created_at, link_to(field), sources)


def text_of(key: str, value: str) -> str:
    return f"{key}: {value}"


def _is_copied(field: Field | None) -> bool:
    if field is None or field.address.persistence is not Persistence.GLOBAL:
        return False
    corrected = field.provenance.source is Source.SYSTEM and field.address.dimension in DURABLE
    return corrected or field.provenance.evidence is not None


def _mirror(writer: Writer, change: Difference, field: Field | None, undone: bool) -> None:
    address, slot = change.address, f"{FIELD}{change.address.dimension}:{change.address.key}"
    ending = None if field else committed.last_ending(writer.persona, address)
    is_evicted = ending is not None and ending.decision is Decision.EVICTED
    copied = committed.last_version(writer.persona, address) if is_evicted else field
    undone = undone or (ending is not None and ending.reason is Reason.UNDONE)
    with within(enclosure_of_field(writer.persona, copied.origin) if copied else None):
        copies.mirror(
            writer, slot, _draft(copied) if copied else None, in_frame=not is_evicted, undone=undone
        )


def _draft(field: Field) -> Draft:
    kind, details = COPIED_AS.get(field.address.dimension, OTHERWISE)
    if field.address.dimension is Dimension.WILL:
        details = details | {"status": GOAL_STATUS[Direction.of(field).status]}
    evidence = field.provenance.evidence
    quoted = {"quote": evidence.quote[:LINE_CHARS]} if evidence and kind != Kind.GOAL else {}
    return Draft(
        kind=kind,
        text=text_of(field.address.key, field.value),
        details=details | quoted,
        said_at=(evidence and evidence.said_at) or field.provenance.created_at,
        confidence=field.provenance.confidence,
        source_type=MemorySource.FRAME,
        derived_from=[evidence.ref] if evidence and evidence.ref else [],
        origin=link_to(field),
    )


def _summary(changes: list[Difference]) -> dict[str, dict[str, list[int]]]:
    summary: defaultdict[str, defaultdict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for change in changes:
        for part, field in (("added", change.after), ("ended", change.before)):
            if field:
                summary[change.address.dimension][part].append(field.revision)
    return {dimension: dict(parts) for dimension, parts in summary.items()}
