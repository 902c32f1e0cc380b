"""What the frame must hold when turns leave the screen, or come back to it.

Each field takes its latest write by a turn that is on screen, or by a correction. So the result does not depend on
the order in which branches were switched and chats deleted.
"""

from collections.abc import Callable, Collection, Container, Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from typing import NamedTuple
from uuid import UUID

from django.db.models import Q

from frames.models import Delta, Status
from frames.rules.overlay import Edit
from frames.rules.values import Address, Field, Ruling
from frames.rules.vocabulary import FOLLOWS_A_BRANCH, Decision, Dimension, Persistence, Reason, Support
from frames.store.deltas import read_rulings
from kairo_core.db.batches import batched
from kairo_core.erasure.folded_text import ERASED
from kairo_core.ledger import hashing
from kairo_core.models import Persona

READ_AT_ONCE = 50
# A turn that only repeats what is there has said it too, and it must hold if the first turn goes.
_RESTATED = Q(reason__in=(Reason.SAME_VALUE, Reason.NOTHING_TO_RETRACT))
_WROTE = Q(decision__in=(Decision.APPLIED, Decision.DEMOTED)) & ~Q(reason__in=FOLLOWS_A_BRANCH)
_CROWDED_OUT = Q(reason__in=(Reason.DURABLE_CAP, Reason.FIELD_CAP))


@dataclass(frozen=True, slots=True)
class Screen:
    """What the user sees, once the `moved` turns have left it or come back."""

    moved: Collection[UUID]
    hidden_among: Callable[[Collection[UUID]], Container[UUID]]
    # By the revision that wrote it. A value that the user had forgotten does not come back.
    is_forgotten: Callable[[int], bool]


class _Write(NamedTuple):
    pk: int
    candidate: UUID
    session: UUID | None
    frame: int
    # The revision from which the frame held it.
    since: int | None


def follow(edit: Edit, persona: Persona, screen: Screen, now: datetime) -> None:
    for address in sorted(_touched(persona, screen.moved)):
        present = edit.fields.get(address)
        latest, passed_over = _latest_on_screen(persona, address, screen)
        wanted = latest if latest and _may_return(latest, screen, now) else None
        if not _is_held(wanted, present):
            is_undone = any(_is_held(write, present) for write in passed_over)
            edit.restore(address, wanted, Reason.UNDONE if is_undone else Reason.REDONE, now)


def _touched(persona: Persona, turns: Collection[UUID]) -> set[Address]:
    changes = Delta.objects.filter(_WROTE | _RESTATED | _CROWDED_OUT, persona=persona).exclude(
        Q(scope=Persistence.TURN) | Q(dimension=Dimension.ACTIVE_MEMORIES) | Q(key__erased=True)
    )
    return {
        Address(Dimension(dimension), key, scope)
        for some in batched(turns)
        for dimension, key, scope in changes.filter(candidate__uid__in=some).values_list(
            "dimension", "key__body", "scope"
        )
    }


def _latest_on_screen(
    persona: Persona, address: Address, screen: Screen
) -> tuple[Ruling | None, list[Ruling]]:
    """With the later writes that are off it. A repetition yields to the write that it repeats."""
    repetition, passed_over = None, []
    for write, is_hidden in _writes(persona, address, screen):
        if is_hidden:
            passed_over.append(write)
        elif repetition and write.proposal.value != repetition.proposal.value:
            break
        elif write.decision is not Decision.NO_CHANGE:
            return write, passed_over
        else:
            repetition = write
    return repetition, passed_over


def _writes(persona: Persona, address: Address, screen: Screen) -> Iterator[tuple[Ruling, bool]]:
    """Each commit's last word on a field, the newest first, and whether its turn is off the screen."""
    rows = Delta.objects.filter(
        _WROTE | _RESTATED,
        key__persona=persona,
        key__lookup=hashing.lookup(address.key),
        dimension=address.dimension,
        scope=address.scope,
        candidate__status__in=(Status.COMMITTED, Status.REMEDIATED),
    ).order_by("-pk")
    columns = ("pk", "candidate__uid", "candidate__session", "candidate__frame__revision", "version__since")
    page = rows
    while found := list(map(_Write._make, page.values_list(*columns)[:READ_AT_ONCE])):
        page = rows.filter(pk__lt=found[-1].pk)
        rulings = read_rulings(Delta.objects.filter(pk__in=[row.pk for row in found]))
        hidden = screen.hidden_among({row.candidate for row in found if row.session})
        found.sort(key=lambda row: (row.frame, row.pk), reverse=True)
        for candidate, own in groupby(found, lambda row: row.candidate):
            if ruling := _last_word([(rulings[row.pk], row.since is not None) for row in own]):
                yield ruling, candidate in hidden


def _last_word(rulings: list[tuple[Ruling, bool]]) -> Ruling | None:
    """Of one commit's rulings, newest first. A value that settlement did not store was refused there."""
    if stored := next((ruling for ruling, is_stored in rulings if is_stored), None):
        return stored
    last, evidence = rulings[0][0], rulings[0][0].proposal.provenance.evidence
    if last.reason is Reason.SAME_VALUE:
        return None if any(ruling.field for ruling, _ in rulings) else last
    if last.reason is Reason.NOTHING_TO_RETRACT and len(rulings) == 1:
        return last if evidence and evidence.support is Support.USER_STATED else None
    return last if last.proposal.value is None else None


def _may_return(write: Ruling, screen: Screen, now: datetime) -> bool:
    value, made = write.proposal.value, write.proposal.provenance
    if value is None or ERASED in value or Field(write.proposal.address, value, made, 0).has_decayed(now):
        return False
    return not (write.revision and made.evidence and screen.is_forgotten(write.revision))


def _is_held(write: Ruling | None, field: Field | None) -> bool:
    if write is None or write.proposal.value is None or field is None:
        return field is None and (write is None or write.proposal.value is None)
    return (write.proposal.value, write.proposal.provenance.created_at) == (
        field.value,
        field.provenance.created_at,
    )
