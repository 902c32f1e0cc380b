"""Fields and proposals for the tests of the pure rules."""

from datetime import UTC, datetime
from uuid import UUID

from frames.rules.judge import Court, judge, revision_at
from frames.rules.promotion import Conditions
from frames.rules.values import Address, Evidence, Field, Place, Proposal, Provenance
from frames.rules.vocabulary import Dimension, Source

NOW = datetime(2026, 3, 1, 12, tzinfo=UTC)
HERE = Place(UUID(int=1), UUID(int=2))
TURN, SESSION, WORKSPACE, GLOBAL = HERE.scopes
COMMITTED = 100
AUTHOR = Source.VALIDATED_SELF_AUTHORSHIP


def provenance(source=AUTHOR, *, at=NOW, causes=(1,), support=None, said_at=None, **more):
    evidence = Evidence(support, said_at=said_at) if support else None
    return Provenance(source, "test", at, causes, evidence=evidence, **more)


def field(dimension=Dimension.GOALS, key="k", value="old", scope=GLOBAL, revision=5, **origin):
    return Field(Address(dimension, key, scope), value, provenance(**origin), revision)


def frame(*fields):
    return {one.address: one for one in fields}


def ruled(dimension=Dimension.GOALS, key="k", value="new", scope=GLOBAL, on=(), removed=None, **origin):
    """The ruling on a proposal against the fields in `on`."""
    conditions = origin.pop("conditions", Conditions())
    address, fields = Address(dimension, key, scope), frame(*on)
    origin.setdefault("base_revision", revision_at(fields, address))
    court = Court(NOW, COMMITTED, HERE, {1, 2}, conditions, removed or {})
    return judge(Proposal(address, value, provenance(**origin)), fields, court)


def verdict(*args, **kwargs):
    ruling = ruled(*args, **kwargs)
    return f"{ruling.decision} {ruling.reason}"
