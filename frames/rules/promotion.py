"""How far an authored field may go on the support that it has."""

from dataclasses import dataclass

from frames.rules.values import Proposal, Provenance
from frames.rules.vocabulary import Kind, Persistence, Reason, Support

CLAIMS_ABOUT_THE_WORLD = frozenset({Kind.BELIEF, Kind.CONCLUSION})
FIRST_HAND = frozenset({Support.USER_STATED, Support.TOOL_OBSERVED})
PAST_THE_SESSION = frozenset({Persistence.WORKSPACE, Persistence.GLOBAL})


@dataclass(frozen=True, slots=True)
class Conditions:
    """What holds in the turn. It may change before settlement, which therefore checks again."""

    stances_allowed: bool = True
    read_outside_content: bool = False


def objection(proposal: Proposal, conditions: Conditions) -> Reason | None:
    """Why the proposal may not stand in any scope."""
    provenance = proposal.provenance
    if provenance.evidence and provenance.evidence.support is Support.UNRESOLVED:
        return Reason.UNRESOLVED_QUOTE
    if provenance.kind is Kind.STANCE and not conditions.stances_allowed:
        return Reason.STANCE_DISABLED
    if proposal.value is None and demotion(proposal, conditions):
        return Reason.UNSUPPORTED_RETRACTION
    return None


def demotion(proposal: Proposal, conditions: Conditions) -> Reason | None:
    """Why the proposal may not go past the session."""
    if proposal.address.persistence not in PAST_THE_SESSION:
        return None
    return _bar(proposal.provenance, conditions)


def is_promotable(provenance: Provenance, conditions: Conditions) -> bool:
    return _bar(provenance, conditions) is None


def _bar(provenance: Provenance, conditions: Conditions) -> Reason | None:
    if provenance.evidence is None:
        return None
    support = provenance.evidence.support
    if provenance.kind in CLAIMS_ABOUT_THE_WORLD:
        return None if support in FIRST_HAND else Reason.NEEDS_EVIDENCE
    # What a document or an outside tool says may be a fact, but it does not get to say who the persona is.
    if conditions.read_outside_content and support is not Support.USER_STATED:
        return Reason.OUTSIDE_CONTENT
    return None
