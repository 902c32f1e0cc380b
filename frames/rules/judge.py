"""The decision on one proposal."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime

from frames.rules import affect
from frames.rules.authority import AUTHORITY, DIMENSION_OF, WRITABLE
from frames.rules.promotion import Conditions, demotion, is_promotable, objection
from frames.rules.values import Address, Field, Fields, Place, Proposal, Provenance, Ruling
from frames.rules.vocabulary import (
    DURABLE,
    STRENGTH,
    Decision,
    Dimension,
    Persistence,
    Reason,
    Source,
    Support,
)
from kairo_core.limits import FIELD_VALUE_CHARS

KEY_CHARS = 120


@dataclass(frozen=True, slots=True)
class Court:
    """All that a ruling depends on, besides the proposal and the fields."""

    now: datetime
    committed_revision: int
    place: Place | None
    real_events: Container[int]
    conditions: Conditions = field(default_factory=Conditions)
    # For absent fields, when the owner removed them.
    removed_by_owner: Mapping[Address, datetime] = field(default_factory=dict)


def judge(proposal: Proposal, fields: Fields, court: Court) -> Ruling:
    if reason := _inadmissible(proposal, fields, court):
        return Ruling(Decision.REJECTED, reason, proposal)
    aimed_at = fields.get(proposal.address)
    promotable = is_promotable(proposal, court.conditions, aimed_at)
    proposal = replace(proposal, provenance=replace(proposal.provenance, promotable=promotable))
    if demoted_for := demotion(proposal, court.conditions, aimed_at):
        proposal = in_session(proposal, fields, court.place)
    if reason := _overruled(proposal, fields, court):
        return Ruling(Decision.REJECTED, reason, proposal)
    ruling = _effect(proposal, fields.get(proposal.address), court.now)
    if demoted_for and ruling.decision is Decision.APPLIED:
        return Ruling(Decision.DEMOTED, demoted_for, proposal)
    return ruling


def in_session(proposal: Proposal, fields: Fields, place: Place | None) -> Proposal:
    scope = place.scope(Persistence.SESSION) if place else Persistence.TURN.value
    address = proposal.address._replace(scope=scope)
    provenance = replace(proposal.provenance, base_revision=revision_at(fields, address))
    return Proposal(address, proposal.value, provenance)


def revision_at(fields: Fields, address: Address) -> int:
    return fields[address].revision if address in fields else 0


def standing(current: Field, committed_revision: int) -> int:
    """The authority that it takes to replace a field."""
    if current.origin > committed_revision:
        return current.provenance.authority
    return AUTHORITY[Source.DURABLE_STATE] if current.address.dimension in DURABLE else 0


def _inadmissible(proposal: Proposal, fields: Fields, court: Court) -> Reason | None:
    address, provenance = proposal.address, proposal.provenance
    if address.dimension not in WRITABLE[provenance.source]:
        return Reason.PROTECTED_DIMENSION
    if provenance.kind and DIMENSION_OF[provenance.kind] is not address.dimension:
        return Reason.PROTECTED_DIMENSION
    if _starts_a_direction_unasked(proposal, fields):
        return Reason.FOLLOW_UP_ONLY
    if not provenance.causes or any(cause not in court.real_events for cause in provenance.causes):
        return Reason.NO_CAUSE
    if court.place and address.scope not in court.place.scopes:
        return Reason.OUT_OF_SCOPE
    if provenance.base_revision != revision_at(fields, address):
        return Reason.STALE_REVISION
    return _malformed(proposal) or objection(proposal, court.conditions, fields.get(address))


def _starts_a_direction_unasked(proposal: Proposal, fields: Fields) -> bool:
    return (
        proposal.provenance.source is Source.INTERNAL_OBSERVATION
        and proposal.address.dimension is Dimension.WILL
        and proposal.address not in fields
    )


def _malformed(proposal: Proposal) -> Reason | None:
    key, value = proposal.address.key, proposal.value
    if not key.strip() or len(key) > KEY_CHARS:
        return Reason.INVALID_KEY
    if value is None:
        return None
    if len(value) > FIELD_VALUE_CHARS:
        return Reason.VALUE_TOO_LONG
    if not value.strip() or (proposal.address.dimension is Dimension.AFFECT and affect.parse(value) is None):
        return Reason.INVALID_VALUE
    return None


def _overruled(proposal: Proposal, fields: Fields, court: Court) -> Reason | None:
    provenance, current = proposal.provenance, fields.get(proposal.address)
    if provenance.source is Source.SYSTEM:
        return None
    if corrected_at := _last_correction(proposal.address, fields, court):
        return None if _user_spoke_after(proposal, corrected_at) else Reason.OWNER_CORRECTED
    if current is None or current.provenance.source is provenance.source:
        return None
    return Reason.OUTRANKED if standing(current, court.committed_revision) > provenance.authority else None


def _last_correction(address: Address, fields: Fields, court: Court) -> datetime | None:
    """Looks at the wider scopes too, or a narrower field could shadow what the owner put right."""
    scopes = court.place.scopes if court.place else (address.scope,)
    for scope in scopes[scopes.index(address.scope) :]:
        wider = address._replace(scope=scope)
        if (found := fields.get(wider)) and not found.has_decayed(court.now):
            return found.provenance.created_at if found.provenance.is_correction else None
        if wider in court.removed_by_owner:
            return court.removed_by_owner[wider]
    return None


def _user_spoke_after(proposal: Proposal, moment: datetime) -> bool:
    evidence = proposal.provenance.evidence
    if evidence is None:
        return (
            proposal.provenance.source is Source.PRESENT_USER_EVENT
            and proposal.provenance.created_at > moment
        )
    return (
        evidence.support is Support.USER_STATED and evidence.said_at is not None and evidence.said_at > moment
    )


def _effect(proposal: Proposal, current: Field | None, now: datetime) -> Ruling:
    if proposal.value is None:
        if current is None:
            return Ruling(Decision.NO_CHANGE, Reason.NOTHING_TO_RETRACT, proposal)
        return Ruling(Decision.APPLIED, Reason.RETRACTED, proposal)
    if proposal.address.dimension is Dimension.AFFECT:
        return _felt(proposal, float(proposal.value), current, now)
    if current and _adds_nothing(proposal, current):
        return Ruling(Decision.NO_CHANGE, Reason.SAME_VALUE, proposal)
    return Ruling(Decision.APPLIED, Reason.REVISED if current else Reason.ESTABLISHED, proposal)


def _adds_nothing(proposal: Proposal, current: Field) -> bool:
    """The same value again still counts when it renews a decaying field, or has more behind it."""
    old, new = current.provenance, proposal.provenance
    return current.value == proposal.value and old.half_life is None and _backing(old) >= _backing(new)


def _backing(provenance: Provenance) -> tuple[int, int]:
    return provenance.authority, STRENGTH[provenance.evidence.support] if provenance.evidence else 0


def _felt(proposal: Proposal, target: float, current: Field | None, now: datetime) -> Ruling:
    decaying = replace(proposal.provenance, half_life=affect.HALF_LIFE)
    if proposal.provenance.source is Source.SYSTEM:
        reason = Reason.REVISED if current else Reason.ESTABLISHED
        return Ruling(Decision.APPLIED, reason, replace(proposal, provenance=decaying))
    moved = affect.damped(affect.level(current, now), target)
    if moved is None:
        return Ruling(Decision.NO_CHANGE, Reason.IMMATERIAL, proposal)
    return Ruling(Decision.APPLIED, Reason.DAMPED, Proposal(proposal.address, f"{moved:.2f}", decaying))
