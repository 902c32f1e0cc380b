"""Fields, proposals and the rulings on them."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from frames.rules.authority import AUTHORITY
from frames.rules.vocabulary import Decision, Dimension, Kind, Persistence, Reason, Source, Support

# Below this share of its first strength, a decaying field no longer counts.
FAINTEST = 0.1
# The component of a field that the owner puts forward for the persona to decide on.
OFFER = "offer"


class Address(NamedTuple):
    """A field's identity. The scope is `turn`, `session:<id>`, `workspace:<id>` or `global`."""

    dimension: Dimension
    key: str
    scope: str = Persistence.GLOBAL.value

    @property
    def persistence(self) -> Persistence:
        return Persistence(self.scope.partition(":")[0])

    @property
    def ends_with_turn(self) -> bool:
        return self.scope == Persistence.TURN


@dataclass(frozen=True, slots=True)
class Place:
    """Where a turn happens, which decides the scopes that it sees."""

    session: UUID
    workspace: UUID | None = None
    is_private: bool = False

    def allowed(self, wanted: Persistence) -> Persistence:
        """A private workspace stands in for everywhere."""
        return Persistence.WORKSPACE if self.is_private and wanted is Persistence.GLOBAL else wanted

    @property
    def scopes(self) -> tuple[str, ...]:
        """Narrowest first."""
        return tuple(dict.fromkeys(self.scope(persistence) for persistence in Persistence))

    def scope(self, persistence: Persistence) -> str:
        """Outside a workspace, the session stands in for it."""
        if persistence is Persistence.WORKSPACE and self.workspace:
            return f"workspace:{self.workspace}"
        if persistence in (Persistence.WORKSPACE, Persistence.SESSION):
            return f"session:{self.session}"
        return persistence.value


@dataclass(frozen=True, slots=True)
class Evidence:
    """What Kairo's resolver made of a quote: its class, where it stands, and when that was said."""

    support: Support
    quote: str = ""
    ref: str = ""
    said_at: datetime | None = None


@dataclass(frozen=True, slots=True)
class Provenance:
    source: Source
    component: str
    created_at: datetime
    causes: tuple[int, ...] = ()
    confidence: float = 1.0
    base_revision: int = 0
    half_life: float | None = None
    kind: Kind | None = None
    evidence: Evidence | None = None
    # Whether its support would carry it past the session. The judge sets this.
    promotable: bool = False
    # For a value that an undo brought back, the revision that first wrote it.
    restores: int | None = None

    @property
    def authority(self) -> int:
        return AUTHORITY[self.source]

    @property
    def is_correction(self) -> bool:
        return self.source is Source.SYSTEM and self.component != OFFER


@dataclass(frozen=True, slots=True)
class Field:
    address: Address
    value: str
    provenance: Provenance
    revision: int

    @property
    def origin(self) -> int:
        """The revision at which this value was first written, through any number of undos."""
        return self.provenance.restores or self.revision

    def strength(self, now: datetime) -> float:
        if self.provenance.half_life is None:
            return 1.0
        age = max((now - self.provenance.created_at).total_seconds(), 0.0)
        return float(0.5 ** (age / self.provenance.half_life))

    def has_decayed(self, now: datetime) -> bool:
        return self.strength(now) < FAINTEST


Fields = Mapping[Address, Field]


@dataclass(frozen=True, slots=True)
class Proposal:
    """A value for a field, or `None` to retract it."""

    address: Address
    value: str | None
    provenance: Provenance


@dataclass(frozen=True, slots=True)
class Ruling:
    """A proposal and the decision on it. One that changed the frame has a revision."""

    decision: Decision
    reason: Reason
    proposal: Proposal
    revision: int | None = None
    winner: int | None = None

    @property
    def field(self) -> Field | None:
        proposal = self.proposal
        if self.revision is None or proposal.value is None:
            return None
        return Field(proposal.address, proposal.value, proposal.provenance, self.revision)


def housekeeping(address: Address, component: str, now: datetime, base_revision: int) -> Proposal:
    """A removal that Kairo's own rules make."""
    return Proposal(address, None, Provenance(Source.SYSTEM, component, now, base_revision=base_revision))
