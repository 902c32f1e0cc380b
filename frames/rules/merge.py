"""Settlement: a candidate's lasting changes, merged onto the newest committed frame."""

from collections.abc import Container, Mapping
from dataclasses import replace

from frames.rules.judge import Court, in_session, judge, revision_at
from frames.rules.overlay import Edit, NextRevision, Overlay, Snapshot
from frames.rules.promotion import demotion, objection
from frames.rules.values import Address, Proposal, Ruling
from frames.rules.vocabulary import Decision, Reason


def merge(
    candidate: Overlay,
    newest: Snapshot,
    rivals: Mapping[Address, Ruling],
    court: Court,
    next_revision: NextRevision,
    idle_scopes: Container[str] = (),
) -> Edit:
    """`rivals` has, for each field that `contested` names, the change by which another commit got there first."""
    merged = Edit(newest, next_revision)
    withdrawn: list[Ruling] = []
    for address, history in candidate.changes.items():
        if address.ends_with_turn:
            continue
        standing = list(history)
        while standing and _fails_second_check(standing[-1], court):
            withdrawn.append(standing.pop())
        if standing:
            _contest(merged, standing[-1], rivals.get(address))
    for change in sorted(withdrawn, key=lambda change: change.revision or 0):
        _withdraw(merged, change, court)
    merged.bound(court.now, idle_scopes)
    return merged


def contested(candidate: Overlay, newest: Snapshot) -> list[Address]:
    """The fields that the candidate changed, and that another commit changed meanwhile."""
    base = candidate.base.fields
    return [at for at in candidate.changes if revision_at(base, at) != revision_at(newest.fields, at)]


def _is_upkeep(change: Ruling) -> bool:
    return change.decision is Decision.EVICTED or change.reason is Reason.UNDONE


def _fails_second_check(change: Ruling, court: Court) -> bool:
    if _is_upkeep(change):
        return False
    return bool(objection(change.proposal, court.conditions) or demotion(change.proposal, court.conditions))


def _withdraw(merged: Edit, change: Ruling, court: Court) -> None:
    proposal: Proposal = change.proposal
    if reason := objection(proposal, court.conditions):
        merged.rule(Ruling(Decision.REJECTED, reason, proposal))
        return
    ruling = judge(in_session(proposal, merged.fields, court.place), merged.fields, court)
    if ruling.decision is Decision.APPLIED and (reason := demotion(proposal, court.conditions)):
        ruling = replace(ruling, decision=Decision.DEMOTED, reason=reason)
    merged.rule(ruling)


def _contest(merged: Edit, ours: Ruling, rival: Ruling | None) -> None:
    if rival is None:
        merged.install(ours)
        return
    if ours.field is None and rival.field is None:
        return
    winner, loser = (ours, rival) if _claim(ours) > _claim(rival) else (rival, ours)
    reason = Reason.HIGHER_AUTHORITY if _claim(winner)[0] > _claim(loser)[0] else Reason.LATER_CAUSE
    merged.rule(Ruling(Decision.CONFLICT, reason, loser.proposal, winner=winner.revision))
    if winner is ours:
        merged.install(ours)


def _claim(change: Ruling) -> tuple[int, int]:
    """Authority, then the latest cause. An eviction or an undo asserts nothing, so it yields to any writer."""
    if _is_upkeep(change):
        return 0, 0
    provenance = change.proposal.provenance
    return provenance.authority, max(provenance.causes, default=0)
