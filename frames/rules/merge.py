"""Settlement: a candidate's lasting changes, merged onto the newest committed frame."""

from collections.abc import Container, Mapping
from dataclasses import replace

from frames.rules.judge import Court, in_session, judge, revision_at
from frames.rules.overlay import Edit, NextRevision, Overlay, Snapshot
from frames.rules.promotion import demotion, objection
from frames.rules.values import Address, Ruling
from frames.rules.vocabulary import FOLLOWS_A_BRANCH, Decision, Reason


def merge(
    candidate: Overlay,
    newest: Snapshot,
    rivals: Mapping[Address, Ruling],
    court: Court,
    next_revision: NextRevision,
    idle_scopes: Container[str] = (),
) -> Edit:
    """`rivals` has, for each contested field, the change by which another commit got there first.

    The candidate's evictions were made for its own view, which held the request's fields and lacked what
    others have committed since. So the merged frame is bounded afresh, and `idle_scopes` says which
    sessions are idle still.
    """
    merged = Edit(newest, next_revision)
    withdrawn: list[Ruling] = []
    evictions: list[Ruling] = []
    for address, history in candidate.changes.items():
        if address.ends_with_turn:
            continue
        standing = list(history)
        while standing and not _stands(standing[-1], court, idle_scopes):
            fallen = standing.pop()
            (evictions if fallen.decision is Decision.EVICTED else withdrawn).append(fallen)
        # Removing what only this candidate had put there is no change, and no claim against a rival.
        if standing and (standing[-1].field or address in candidate.base.fields):
            _contest(merged, standing[-1], rivals.get(address))
    for change in sorted(withdrawn, key=lambda change: change.revision or 0):
        merged.rule(_second_ruling(change, candidate, merged, court))
    merged.bound(court.now, recorded=evictions)
    return merged


def contested(candidate: Overlay, newest: Snapshot) -> list[Address]:
    """The fields that the candidate changed, and that another commit changed meanwhile."""
    base = candidate.base.fields
    return [at for at in candidate.changes if revision_at(base, at) != revision_at(newest.fields, at)]


def _stands(change: Ruling, court: Court, idle_scopes: Container[str]) -> bool:
    proposal = change.proposal
    if change.decision is Decision.EVICTED:
        return change.reason is Reason.SESSION_IDLE and proposal.address.scope in idle_scopes
    if change.reason in FOLLOWS_A_BRANCH:
        return True
    return not (objection(proposal, court.conditions) or demotion(proposal, court.conditions))


def _second_ruling(change: Ruling, candidate: Overlay, merged: Edit, court: Court) -> Ruling:
    """What becomes of a change that the turn's final conditions no longer allow."""
    if reason := objection(change.proposal, court.conditions):
        return Ruling(Decision.REJECTED, reason, change.proposal)
    demoted = in_session(change.proposal, merged.fields, court.place)
    for own in candidate.changes.get(demoted.address, ())[-1:]:
        if (own.revision or 0) > (change.revision or 0) and _stands(own, court, ()):
            return Ruling(Decision.CONFLICT, Reason.LATER_CAUSE, change.proposal, winner=own.revision)
    ruling = judge(demoted, merged.fields, court)
    if ruling.decision is Decision.APPLIED and (reason := demotion(change.proposal, court.conditions)):
        return replace(ruling, decision=Decision.DEMOTED, reason=reason)
    return ruling


def _contest(merged: Edit, ours: Ruling, rival: Ruling | None) -> None:
    if rival is None or (rival.decision is Decision.EVICTED and ours.field):
        merged.install(ours)
    elif ours.decision is Decision.EVICTED:
        return
    elif ours.field is None and ours.proposal.address not in merged.fields:
        merged.rule(Ruling(Decision.NO_CHANGE, Reason.NOTHING_TO_RETRACT, ours.proposal))
    else:
        winner, reason = _winner(ours, rival)
        loser = rival if winner is ours else ours
        merged.rule(Ruling(Decision.CONFLICT, reason, loser.proposal, winner=winner.revision))
        if winner is ours:
            merged.install(ours)


def _winner(ours: Ruling, rival: Ruling) -> tuple[Ruling, Reason]:
    """Higher authority, then the later cause. An undo asserts nothing, though a value that it restored does."""
    if ours.reason in FOLLOWS_A_BRANCH:
        return rival, Reason.LATER_CAUSE
    if rival.reason in FOLLOWS_A_BRANCH and rival.field is None:
        return ours, Reason.LATER_CAUSE
    mine, theirs = ours.proposal.provenance, rival.proposal.provenance
    if mine.authority != theirs.authority:
        return (ours if mine.authority > theirs.authority else rival), Reason.HIGHER_AUTHORITY
    later = max(mine.causes, default=0) > max(theirs.causes, default=0)
    return (ours if later else rival), Reason.LATER_CAUSE
