from dataclasses import dataclass
from statistics import fmean

from django.db.models import Avg, Count
from django.utils import timezone

from kairo_core.db.batches import BATCH
from kairo_core.findings import Finding, finding
from kairo_core.models import Persona
from memory.health.contradictions import contradictions
from memory.health.links import Elsewhere, broken_links
from memory.health.upkeep import upkeep
from memory.models import Kind, Memory, current

IDENTITY = (Kind.VALUE, Kind.BELIEF, Kind.GOAL, Kind.DRIVE, Kind.NARRATIVE)


@dataclass(frozen=True, slots=True)
class Coherence:
    """The mean of its parts, each from 0 to 1. A part with nothing to measure is left out."""

    figure: float
    parts: dict[str, float]


@dataclass(frozen=True, slots=True)
class Examination:
    """It has a finding for every check, also for one that found nothing."""

    findings: list[Finding]
    coherence: Coherence

    def __getitem__(self, check: str) -> Finding:
        return next(found for found in self.findings if found.check == check)


def examine(persona: Persona, elsewhere: Elsewhere = lambda _: ()) -> Examination:
    broken = list(broken_links(persona, elsewhere))
    stated = Memory.objects.filter(current(), persona=persona, kind__in=(Kind.BELIEF, Kind.VALUE))
    rows = stated.order_by("pk").values_list("uid", "kind", "text").iterator(BATCH)
    pairs = contradictions(((f"memory:{uid}", kind), text) for uid, kind, text in rows)
    of_beliefs = [(a, b) for (a, first), (b, second) in pairs if Kind.VALUE not in (first, second)]
    with_values = [(a, b) for (a, first), (b, second) in pairs if Kind.VALUE in (first, second)]
    findings = [
        finding(
            "broken_provenance",
            "Memories that cite a source which does not exist",
            "Check each against what you know, then revise or forget it.",
            broken,
        ),
        finding(
            "contradictory_beliefs",
            "Beliefs that may contradict each other",
            "Revise or forget one of each pair.",
            of_beliefs,
        ),
        finding(
            "contradicted_values",
            "Values that a belief or another value may contradict",
            "Revise or forget one of each pair.",
            with_values,
        ),
        *upkeep(persona, timezone.now()),
    ]
    disputed = {ref for pair in pairs for ref, _ in pair}
    return Examination(findings, _coherence(persona, disputed, {ref for ref, _ in broken}))


def _coherence(persona: Persona, disputed: set[str], unfounded: set[str]) -> Coherence:
    identity = Memory.objects.filter(current(), persona=persona, kind__in=IDENTITY)
    kinds = identity.values_list("kind").annotate(Count("pk"), Avg("confidence"))
    counts = {kind: count for kind, count, _ in kinds}
    confidence = {kind: mean for kind, _, mean in kinds}
    parts = {"completeness": len(counts) / len(IDENTITY)}
    if stated := counts.get(Kind.BELIEF, 0) + counts.get(Kind.VALUE, 0):
        parts["consistency"] = max(1 - len(disputed) / stated, 0)
    if counts:
        uids = identity.values_list("uid", flat=True).iterator(BATCH) if unfounded else ()
        parts["grounding"] = 1 - sum(f"memory:{uid}" in unfounded for uid in uids) / sum(counts.values())
    if Kind.BELIEF in confidence:
        parts["confidence"] = confidence[Kind.BELIEF]
    return Coherence(round(fmean(parts.values()), 3), {name: round(part, 3) for name, part in parts.items()})
