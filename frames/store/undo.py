"""What regenerating or editing a turn must reverse."""

from dataclasses import replace
from uuid import UUID

from django.db.models import Q

from frames.models import Frame
from frames.rules.judge import revision_at
from frames.rules.overlay import Difference
from frames.rules.values import Address, Field, Ruling
from frames.rules.vocabulary import Dimension, Reason
from frames.store import committed
from frames.store.deltas import read_rulings
from kairo_core.erasure.folded_text import ERASED
from kairo_core.models import Persona

# Time removed these fields. The turn only happened to be the next one.
EXPIRED = frozenset({Reason.DECAYED, Reason.SESSION_IDLE})


def own_changes(persona: Persona, turn: UUID) -> list[Difference]:
    """The turn's commit, less the undo and the expiries that it carried."""
    frame = Frame.objects.select_related("candidate").filter(persona=persona, candidate__uid=turn).first()
    if frame is None:
        return []
    carried = frame.candidate.deltas.filter(reason__in=(Reason.UNDONE, *EXPIRED), revision__isnull=False)
    upkeep = list(read_rulings(carried.order_by("seq")).values())
    changes = {change.address: change for change in committed.changed_by(frame)}
    for address, found in _found_by(persona, frame, upkeep).items():
        changes[address] = Difference(address, found, changes[address].after if address in changes else None)
    return [
        change
        for change in map(_without_erased, changes.values())
        if change.after or (change.before and _may_return(persona, change.address, frame))
    ]


def _without_erased(change: Difference) -> Difference:
    """A field that has lost its words does not come back."""
    lost = change.before and ERASED in change.address.key + change.before.value
    return replace(change, before=None) if lost else change


def _found_by(persona: Persona, frame: Frame, upkeep: list[Ruling]) -> dict[Address, Field | None]:
    """The fields as the upkeep left them for the turn, except where another commit overtook it."""
    if not upkeep:
        return {}
    previous = committed.frame_at(persona, frame.previous).fields
    rested_on: dict[Address, int] = {}
    for ruling in upkeep:
        rested_on.setdefault(ruling.proposal.address, ruling.proposal.provenance.base_revision)
    left = {ruling.proposal.address: ruling.field for ruling in upkeep}
    return {at: field for at, field in left.items() if rested_on[at] == revision_at(previous, at)}


def _may_return(persona: Persona, address: Address, frame: Frame) -> bool:
    """A field that the turn retracted or crowded out comes back, unless others have had a say in it since."""
    if address.dimension is Dimension.ACTIVE_MEMORIES:
        return False
    session = frame.candidate.session
    versions = committed.versions_of(persona, address.dimension, address.key).filter(
        delta__scope=address.scope
    )
    ours = Q(delta__candidate__session=session) & (Q(until=None) | Q(ended_by__candidate__session=session))
    later = versions.filter(since__gt=frame.revision)
    return not later.exclude(pk__in=later.filter(ours).values("pk")).exists()
