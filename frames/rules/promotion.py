"""How far an authored field may go on the support that it has."""

from dataclasses import dataclass

from frames.rules.values import Field, Proposal
from frames.rules.vocabulary import Kind, Persistence, Reason, Support

CLAIMS_ABOUT_THE_WORLD = frozenset({Kind.BELIEF, Kind.CONCLUSION})
FIRST_HAND = frozenset({Support.USER_STATED, Support.TOOL_OBSERVED})
PAST_THE_SESSION = frozenset({Persistence.WORKSPACE, Persistence.GLOBAL})


@dataclass(frozen=True, slots=True)
class Conditions:
    """What holds in the turn. It may change before settlement, which therefore checks again."""

    stances_allowed: bool = True
    read_outside_content: bool = False


def objection(proposal: Proposal, conditions: Conditions, current: Field | None = None) -> Reason | None:
    """Why the proposal may not stand in any scope."""
    provenance = proposal.provenance
    if provenance.evidence and provenance.evidence.support is Support.UNRESOLVED:
        return Reason.UNRESOLVED_QUOTE
    if provenance.kind is Kind.STANCE and not conditions.stances_allowed:
        return Reason.STANCE_DISABLED
    if proposal.value is None and demotion(proposal, conditions, current):
        return Reason.UNSUPPORTED_RETRACTION
    return None


def demotion(proposal: Proposal, conditions: Conditions, current: Field | None = None) -> Reason | None:
    """Why the proposal may not go past the session, as it asks to."""
    if proposal.address.persistence not in PAST_THE_SESSION:
        return None
    return _bar(proposal, conditions, current)


def is_promotable(proposal: Proposal, conditions: Conditions, current: Field | None) -> bool:
    return proposal.provenance.evidence is not None and _bar(proposal, conditions, current) is None


def _bar(proposal: Proposal, conditions: Conditions, current: Field | None) -> Reason | None:
    provenance = proposal.provenance
    if provenance.evidence is None:
        return None
    support = provenance.evidence.support
    # No wording tells a report from an order, so what counts is whose output it is.
    if support is Support.UNTRUSTED:
        return Reason.UNTRUSTED_TOOL
    # Stances share a dimension with beliefs. Calling a change a stance must not lower what a belief takes.
    kinds = {provenance.kind, current.provenance.kind if current else None}
    if kinds & CLAIMS_ABOUT_THE_WORLD and support not in FIRST_HAND:
        return Reason.NEEDS_EVIDENCE
    # What a trusted tool says may be a fact, but it does not get to say who the persona is.
    about_itself = provenance.kind not in CLAIMS_ABOUT_THE_WORLD
    if about_itself and conditions.read_outside_content and support is not Support.USER_STATED:
        return Reason.OUTSIDE_CONTENT
    return None
