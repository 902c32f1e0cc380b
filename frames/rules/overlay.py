"""A provisional frame: a committed one, and the changes that stand on top of it."""

from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime

from frames.rules.bounds import bound
from frames.rules.judge import Court, judge, revision_at
from frames.rules.values import Address, Field, Fields, Proposal, Ruling, housekeeping
from frames.rules.vocabulary import Decision, Reason

NextRevision = Callable[[], int]
TAKES_EFFECT = frozenset({Decision.APPLIED, Decision.DEMOTED, Decision.EVICTED})


@dataclass(frozen=True, slots=True)
class Snapshot:
    """A committed frame."""

    revision: int = 0
    fields: Fields = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Overlay:
    base: Snapshot
    fields: Fields
    # The changes to each field, oldest first.
    changes: Mapping[Address, tuple[Ruling, ...]]
    revision: int


class Edit:
    """Builds the next overlay from one, and collects the rulings on the way."""

    def __init__(self, start: Overlay | Snapshot, next_revision: NextRevision) -> None:
        self.base = start if isinstance(start, Snapshot) else start.base
        self.fields = dict(start.fields)
        self.changes = {} if isinstance(start, Snapshot) else dict(start.changes)
        self.revision = start.revision
        self.rulings: list[Ruling] = []
        self._next_revision = next_revision

    @property
    def overlay(self) -> Overlay:
        return Overlay(self.base, dict(self.fields), dict(self.changes), self.revision)

    def propose(self, proposal: Proposal, court: Court) -> Ruling:
        return self.rule(judge(proposal, self.fields, court))

    def rule(self, ruling: Ruling) -> Ruling:
        """Records a ruling. One that takes effect gets the next revision."""
        if ruling.decision in TAKES_EFFECT:
            ruling = replace(ruling, revision=self._next_revision())
            self.install(ruling)
        self.rulings.append(ruling)
        return ruling

    def install(self, change: Ruling) -> None:
        address = change.proposal.address
        if new := change.field:
            self.fields[address] = new
        else:
            self.fields.pop(address, None)
        self.changes[address] = (*self.changes.get(address, ()), change)
        self.revision = max(self.revision, change.revision or 0)

    def bound(self, now: datetime, idle_scopes: Container[str] = (), recorded: Iterable[Ruling] = ()) -> None:
        """Evicts what must go. An eviction that is `recorded` already takes effect without a second row."""
        known = {(ruling.proposal.provenance.base_revision, ruling.reason): ruling for ruling in recorded}
        for evicted, reason in bound(self.fields, now, idle_scopes):
            if earlier := known.get((evicted.revision, reason)):
                self.install(earlier)
            else:
                removal = housekeeping(evicted.address, "bounds", now, evicted.revision)
                self.rule(Ruling(Decision.EVICTED, reason, removal))

    def restore(self, address: Address, write: Ruling | None, reason: Reason, now: datetime) -> None:
        """Gives a field the value of an earlier write, with its provenance, or removes it."""
        proposal = housekeeping(address, "undo", now, revision_at(self.fields, address))
        if write:
            base = proposal.provenance.base_revision
            made = replace(write.proposal.provenance, restores=write.revision, base_revision=base)
            proposal = replace(write.proposal, provenance=made)
        self.rule(Ruling(Decision.APPLIED, reason, proposal))


@dataclass(frozen=True, slots=True)
class Difference:
    address: Address
    before: Field | None
    after: Field | None


def differences(before: Fields, after: Fields) -> list[Difference]:
    pairs = (Difference(at, before.get(at), after.get(at)) for at in sorted({*before, *after}))
    return [pair for pair in pairs if _revision(pair.before) != _revision(pair.after)]


def _revision(version: Field | None) -> int:
    return version.revision if version else 0
