"""Committed frames, present and past."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db.models import F, Q, QuerySet

from frames.models import Delta, FieldVersion, Frame, Status
from frames.rules.overlay import Difference, Snapshot, differences
from frames.rules.values import Address, Field, Ruling
from frames.rules.vocabulary import Decision, Dimension, Reason
from frames.store.deltas import read_rulings, standing_rulings, turned_over
from kairo_core.errors import PersonaDeleted, Refused
from kairo_core.ledger import hashing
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
    rulings = standing_rulings(persona.pk)
    rows = {ruling.revision or 0: pk for pk, ruling in rulings.items()}
    return Stored(Snapshot(head.frame, _fields(rulings.values())), rows)


def frame_at(persona: Persona, revision: int | None = None) -> Snapshot:
    """The frame at a revision: the newest committed one by default, and a provisional one if it was that."""
    if not (head := Head.objects.filter(pk=persona.pk).first()):
        raise PersonaDeleted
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
    if frame := Frame.objects.filter(persona=persona, revision=snapshot.revision).first():
        candidate, at = frame.candidate, frame.created_at
        committed, status = frame.revision, candidate.status
    else:
        change = Delta.objects.get(persona=persona, revision=snapshot.revision)
        candidate, at = change.candidate, change.at
        committed, status = _rests_on(change), "provisional"
    return Described(
        persona.slug, snapshot.revision, committed, status, fields, candidate.uid, candidate.turn, at
    )


def compare(persona: Persona, before: int, after: int | None = None) -> list[Difference]:
    return differences(frame_at(persona, before).fields, frame_at(persona, after).fields)


def changed_by(frame: Frame) -> list[Difference]:
    ended, begun = turned_over(frame.persona_id, frame.revision)
    return differences(_fields(ended), _fields(begun))


def undone_by(frame: Frame) -> set[Address]:
    """The fields that lost a value because the turn that wrote it left the screen."""
    undone = read_rulings(Delta.objects.filter(candidate=frame.candidate_id, reason=Reason.UNDONE))
    return {ruling.proposal.address for ruling in undone.values()}


def endings_since(persona: Persona, revision: int) -> dict[Address, Ruling]:
    """For each field that had a version end after a committed revision, the change that ended its latest."""
    ended = FieldVersion.objects.filter(persona=persona, until__gt=revision)
    keys = list(ended.order_by("until").values_list("ended_by", flat=True))
    rulings = read_rulings(Delta.objects.filter(pk__in=ended.values("ended_by")))
    return {rulings[key].proposal.address: rulings[key] for key in keys}


def last_ending(persona: Persona, address: Address) -> Ruling | None:
    """The change that ended the latest version of a field that is now absent."""
    ending = versions_of(persona, address.dimension, address.key).filter(delta__scope=address.scope)
    rulings = read_rulings(Delta.objects.filter(pk__in=ending.order_by("-since").values("ended_by")[:1]))
    return next(iter(rulings.values()), None)


def last_version(persona: Persona, address: Address) -> Field | None:
    versions = versions_of(persona, address.dimension, address.key).filter(delta__scope=address.scope)
    latest = Delta.objects.filter(pk__in=versions.order_by("-since").values("pk")[:1])
    return _fields(read_rulings(latest).values()).get(address)


def history_of(persona: Persona, revision: int) -> list[Field]:
    """The version that a revision wrote, and then the later versions of its field."""
    written = read_rulings(Delta.objects.filter(persona=persona, revision=revision)).values()
    (address,) = (ruling.proposal.address for ruling in written)
    versions = versions_of(persona, address.dimension, address.key).filter(delta__scope=address.scope)
    rulings = read_rulings(
        Delta.objects.filter(pk__in=versions.values("pk"), revision__gt=revision).order_by("revision")
    )
    return [field for ruling in (*written, *rulings.values()) if (field := ruling.field)]


def removed_by_owner(persona: Persona, names: Collection[tuple[Dimension, str]]) -> dict[Address, datetime]:
    """Among the fields of these dimensions and keys, those whose latest correction removed them, and when."""
    if not names:
        return {}
    lookups = {hashing.lookup(key) for _, key in names}
    return removals_among(_corrections(Delta.objects.filter(key__persona=persona, key__lookup__in=lookups)))


def removals_among(corrections: Mapping[Address, Ruling]) -> dict[Address, datetime]:
    return {at: made.proposal.provenance.created_at for at, made in corrections.items() if made.field is None}


def corrected_since(persona: Persona, revision: int) -> dict[Address, Ruling]:
    """The owner's latest correction of each field, after a committed revision."""
    later = Frame.objects.filter(persona=persona, revision__gt=revision)
    return _corrections(Delta.objects.filter(candidate__in=later.values("candidate")))


def versions_of(persona: Persona, dimension: Dimension, key: str) -> QuerySet[FieldVersion]:
    """One field's history, in every scope."""
    return FieldVersion.objects.filter(
        delta__key__persona=persona, delta__key__lookup=hashing.lookup(key), delta__dimension=dimension
    )


def _corrections(deltas: QuerySet[Delta]) -> dict[Address, Ruling]:
    made = deltas.filter(candidate__status=Status.REMEDIATED, decision=Decision.APPLIED).order_by("seq")
    return {ruling.proposal.address: ruling for ruling in read_rulings(made).values()}


def _committed(persona: Persona, revision: int) -> Snapshot:
    """It reads the versions that ended later, so a recent frame is quick however long the history is."""
    # The sum keeps the database from the index on `since`, by which it would read all the earlier ones.
    begun = FieldVersion.objects.alias(began=F("since") + 0).filter(persona=persona, began__lte=revision)
    holding = begun.filter(until=None).values("pk").union(begun.filter(until__gt=revision).values("pk"))
    return Snapshot(revision, _fields(read_rulings(Delta.objects.filter(pk__in=holding)).values()))


def _rests_on(change: Delta) -> int:
    """The committed revision under a change. One made at settlement rests on the frame that it merged onto."""
    candidate = change.candidate
    return candidate.frame.previous if change.details.get("settling") else candidate.base_revision


def _provisional(persona: Persona, revision: int) -> Snapshot:
    last = Delta.objects.select_related("candidate").get(persona=persona, revision=revision)
    fields = dict(_committed(persona, _rests_on(last)).fields)
    changes = last.candidate.deltas.filter(revision__lte=revision)
    if last.details.get("settling"):
        # By then the request's fields had gone, and so had each change that lost a conflict.
        endings = FieldVersion.objects.filter(persona=persona, until=last.candidate.frame.revision)
        changes = changes.filter(
            Q(version__isnull=False) | Q(pk__in=endings.values("ended_by")) | Q(pk=last.pk)
        )
    for change in read_rulings(changes.order_by("revision")).values():
        fields.pop(change.proposal.address, None)
        fields.update(_fields([change]))
    return Snapshot(revision, fields)


def _fields(rulings: Iterable[Ruling]) -> dict[Address, Field]:
    return {field.address: field for ruling in rulings if (field := ruling.field)}
