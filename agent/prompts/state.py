"""The frame in words."""

from collections.abc import Sequence

from agent.prompts.markers import excerpt, item, one_line, section
from agent.prompts.parts import Contribution
from agent.prompts.profile import Profile
from frames.rules import affect
from frames.rules.channels import View, project
from frames.rules.values import Field
from frames.rules.vocabulary import Dimension, Kind, Persistence, Source

DELIBERATE = frozenset({Source.VALIDATED_SELF_AUTHORSHIP, Source.SYSTEM})


def describe(view: View, profile: Profile) -> Contribution | None:
    """The projection, within its budget. What changed in this turn is the last thing to be left out."""
    fields = [field for field in project(view) if not profile.compact or _matters_to_a_small_model(field)]
    budget = profile.budget("state")
    lines = {f"field:{field.revision}": line_of(field, view, profile) for field in fields}
    fitted = section("state", Source.DURABLE_STATE, "", _by_worth(fields, lines), budget)
    if fitted is None:
        return None
    kept = set(fitted.provenance)
    in_order = ((ref, line) for ref, line in lines.items() if ref in kept)
    return section("state", Source.DURABLE_STATE, "", in_order, budget)


def line_of(field: Field, view: View, profile: Profile) -> str:
    value = excerpt(field.value, profile.budget("state") // 2)
    if field.address.dimension is Dimension.AFFECT:
        value = f"{affect.level(field, view.now):+.1f}"
    label = (
        field.address.key
        if profile.compact
        else f"{field.address.dimension} ({_basis(field)}) {field.address.key}"
    )
    return item(label, one_line(value))


def _basis(field: Field) -> str:
    provenance = field.provenance
    if provenance.kind is Kind.PHENOMENAL_SELF_REPORT:
        return "a report, not a fact"
    if provenance.source is Source.SYSTEM:
        return "set by the owner"
    basis = (provenance.evidence.support if provenance.evidence else provenance.source).replace("_", " ")
    persistence = field.address.persistence
    return (
        f"{basis}, {persistence} only" if provenance.kind and persistence is not Persistence.GLOBAL else basis
    )


def _is_deliberate(field: Field) -> bool:
    return field.provenance.source in DELIBERATE or field.provenance.evidence is not None


def _matters_to_a_small_model(field: Field) -> bool:
    return _is_deliberate(field) and field.address.dimension is not Dimension.AFFECT


def _by_worth(fields: Sequence[Field], lines: dict[str, str]) -> list[tuple[str, str]]:
    ranked = sorted(fields, key=lambda field: (_is_deliberate(field), field.revision), reverse=True)
    return [(ref := f"field:{field.revision}", lines[ref]) for field in ranked]
