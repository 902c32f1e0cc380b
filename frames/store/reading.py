"""Committed frames, present and past."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db.models import Q, QuerySet

from frames.models import Delta, FieldVersion, Frame
from frames.rules.overlay import Difference, Snapshot, differences
from frames.rules.values import Address, Field, Ruling
from frames.rules.vocabulary import Decision, Dimension, Reason, Source
from frames.store.deltas import read_rulings
from kairo_core import hashing
from kairo_core.errors import Refused
from kairo_core.models import Head, Persona


@dataclass(frozen=True, slots=True)
class Stored:
    """A committed frame, with the key of each field's delta by the field's revision."""

    snapshot: Snapshot
    rows: dict[int, int]


@dataclass(frozen=True, slots=True)
class Described:
    """A frame with its header."""

    subject: str
    revision: int
    committed_revision: int
    status: str
    fields: list[Field]
    candidate: UUID | None = None
    turn: UUID | None = None
    created_at: datetime | None = None


def newest(persona: Persona, head: Head) -> Stored:
    """For use under the persona's lock, where no commit can come between the head and the fields."""
    rulings = read_rulings(Delta.objects.filter(version__persona=persona, version__until=None))
    rows = {ruling.revision or 0: pk for pk, ruling in rulings.items()}
    return Stored(Snapshot(head.frame, _fields(rulings.values())), rows)


def frame_at(persona: Persona, revision: int | None = None) -> Snapshot:
    """The frame at a revision: the newest committed one by default, and a provisional one if it was that."""
    head = Head.objects.get(pk=persona.pk)
    if revision is None:
        return _committed(persona, head.frame)
    if not 0 <= revision <= head.revision:
        raise Refused(f"There is no revision {revision}. The latest is {head.revision}.")
    if revision == 0 or Frame.objects.filter(persona=persona, revision=revision).exists():
        return _committed(persona, revision)
    return _provisional(persona, revision)


def described(persona: Persona, revision: int | None = None) -> Described:
    snapshot = frame_at(persona, revision)
    fields = [snapshot.fields[address] for address in sorted(snapshot.fields)]
    if snapshot.revision == 0:
        return Described(persona.slug, 0, 0, "empty", fields)
    frame = Frame.objects.filter(persona=persona, revision=snapshot.revision).first()
    if frame:
        candidate, committed, status, at = (
            frame.candidate,
            frame.revision,
            frame.candidate.status,
            frame.created_at,
        )
    else:
        change = Delta.objects.get(persona=persona, revision=snapshot.revision)
        candidate, committed, status, at = (
            change.candidate,
            change.candidate.base_revision,
            "provisional",
            change.at,
        )
    return Described(
        persona.slug, snapshot.revision, committed, status, fields, candidate.uid, candidate.turn, at
    )


def compare(persona: Persona, before: int, after: int | None = None) -> list[Difference]:
    return differences(frame_at(persona, before).fields, frame_at(persona, after).fields)


def changed_by(frame: Frame) -> list[Difference]:
    versions = Delta.objects.filter(version__persona_id=frame.persona_id)
    ended = read_rulings(versions.filter(version__until=frame.revision))
    begun = read_rulings(versions.filter(version__since=frame.revision))
    return differences(_fields(ended.values()), _fields(begun.values()))


def own_changes(persona: Persona, turn: UUID) -> list[Difference]:
    """What undoing a turn must reverse: its commit, less any undo that the commit itself carried."""
    frame = Frame.objects.filter(persona=persona, candidate__uid=turn).first()
    if frame is None:
        return []
    undos = read_rulings(
        Delta.objects.filter(candidate=frame.candidate_id, reason=Reason.UNDONE).order_by("seq")
    )
    undone = {ruling.proposal.address: ruling.field for ruling in undos.values()}
    changes = {change.address: change for change in changed_by(frame)}
    for address, restored in undone.items():
        changes[address] = Difference(
            address, restored, changes[address].after if address in changes else None
        )
    return [change for change in changes.values() if change.after or _may_return(persona, change, frame)]


def last_ending(persona: Persona, address: Address) -> Ruling | None:
    """The change that ended the latest version of a field that is now absent."""
    ending = versions_of(persona, address.dimension, address.key).filter(delta__scope=address.scope)
    rulings = read_rulings(Delta.objects.filter(pk__in=ending.order_by("-since").values("ended_by")[:1]))
    return next(iter(rulings.values()), None)


def removed_by_owner(persona: Persona, addresses: Iterable[Address]) -> dict[Address, datetime]:
    endings = {address: last_ending(persona, address) for address in addresses}
    return {
        address: ending.proposal.provenance.created_at
        for address, ending in endings.items()
        if ending and ending.reason is Reason.RETRACTED and ending.proposal.provenance.source is Source.SYSTEM
    }


def versions_of(persona: Persona, dimension: Dimension, key: str) -> QuerySet[FieldVersion]:
    """One field's history, in every scope."""
    return FieldVersion.objects.filter(
        delta__key__persona=persona, delta__key__lookup=hashing.lookup(key), delta__dimension=dimension
    )


def _may_return(persona: Persona, removal: Difference, frame: Frame) -> bool:
    """A field comes back if the turn retracted it or crowded it out, and nothing has stood there since."""
    address = removal.address
    if address.dimension is Dimension.ACTIVE_MEMORIES:
        return False
    later = versions_of(persona, address.dimension, address.key).filter(since__gt=frame.revision)
    elsewhere = later.filter(delta__scope=address.scope).exclude(
        delta__candidate__session=frame.candidate.session
    )
    return not elsewhere.exists()


def _committed(persona: Persona, revision: int) -> Snapshot:
    holding = FieldVersion.objects.filter(persona=persona, since__lte=revision)
    holding = holding.filter(Q(until=None) | Q(until__gt=revision))
    return Snapshot(
        revision, _fields(read_rulings(Delta.objects.filter(pk__in=holding.values("pk"))).values())
    )


def _provisional(persona: Persona, revision: int) -> Snapshot:
    candidate = Delta.objects.select_related("candidate").get(persona=persona, revision=revision).candidate
    fields = dict(_committed(persona, candidate.base_revision).fields)
    changes = candidate.deltas.filter(revision__lte=revision).exclude(decision=Decision.COMMITTED)
    for change in read_rulings(changes.order_by("revision")).values():
        fields.pop(change.proposal.address, None)
        fields.update(_fields([change]))
    return Snapshot(revision, fields)


def _fields(rulings: Iterable[Ruling]) -> dict[Address, Field]:
    return {field.address: field for ruling in rulings if (field := ruling.field)}
