"""How far each source is trusted. It is advice: nothing here blocks a write."""

from collections.abc import Sequence
from datetime import timedelta
from enum import Enum

from django.db import transaction
from django.utils import timezone

from kairo_core.errors import Invalid
from kairo_core.models import Persona
from memory.models import Actor, Kind, Memory, Trust
from memory.search_index import next_version

GENERAL = "general"
OUTSIDE = "outside content"
SEEDS = {"owner": 0.95, "self": 0.8, OUTSIDE: 0.5, "injected context": 0.0}
NEUTRAL = 0.5
DRIFT_HALF_LIFE = timedelta(days=365)
PER_HOP = 0.85
# An outcome moves the score this share of the way to 1 or to 0. Trust is lost faster than it is won.
GAIN, LOSS = 0.1, 0.25
MOST_EVIDENCE = 50


class Act(Enum):
    """What a source may ask for, and the trust that is advised for it."""

    SUGGEST = ("suggest a belief", 0.3)
    CONTRADICT_WORLD = ("contradict a belief about the world", 0.6)
    CONTRADICT_SELF = ("contradict a belief about the persona", 0.7)
    CHANGE_VALUE = ("change a value", 0.8)
    DELETE = ("delete a memory", 0.9)

    def __init__(self, words: str, threshold: float) -> None:
        self.words, self.threshold = words, threshold


def checked_share(value: float, name: str) -> float:
    """NaN is refused too, which a serializer's bounds let through."""
    if not 0 <= value <= 1:
        raise Invalid({name: ["It must be a number from 0 to 1."]})
    return value


def seed(persona: Persona) -> None:
    rows = (Trust(persona=persona, source=source, score=score) for source, score in SEEDS.items())
    Trust.objects.bulk_create(rows, ignore_conflicts=True)


def present_score(trust: Trust) -> float:
    """Without evidence a score drifts toward neutral. A flat zero stays."""
    if trust.score == 0:
        return 0.0
    idle = max(timezone.now() - trust.assessed_at, timedelta())
    return float(NEUTRAL + (trust.score - NEUTRAL) * 0.5 ** (idle / DRIFT_HALF_LIFE))


def score_of(persona: Persona, source: str, domain: str = GENERAL) -> float:
    """The source's score in the domain, else in general, else that of outside content."""
    rows = Trust.objects.filter(persona=persona, source__in=(source, OUTSIDE), domain__in=(domain, GENERAL))
    best = max(rows, key=lambda row: (row.source == source, row.domain == domain), default=None)
    return present_score(best) if best else NEUTRAL


def passed_on(persona: Persona, chain: Sequence[str], domain: str = GENERAL) -> float:
    """Trust in what reached the persona through several sources: its weakest link, less for each hop."""
    return min(score_of(persona, source, domain) for source in chain) * PER_HOP ** (len(chain) - 1)


def assess(persona: Persona, source: str, domain: str, score: float, by: Actor) -> Trust:
    assessed = {"score": checked_share(score, "score"), "assessed_at": timezone.now(), "assessed_by": by}
    return Trust.objects.update_or_create(persona=persona, source=source, domain=domain, defaults=assessed)[0]


@transaction.atomic
def weigh(persona: Persona, source: str, domain: str, by: Actor, *, reliable: bool, ref: str = "") -> Trust:
    """Moves a score by one outcome. The same reference counts once."""
    next_version(persona.pk)
    known = Trust.objects.filter(persona=persona, source=source, domain=domain).first()
    if known and ref and any(outcome["ref"] == ref for outcome in known.evidence):
        return known
    score = score_of(persona, source, domain)
    trust = assess(
        persona, source, domain, score + GAIN * (1 - score) if reliable else score * (1 - LOSS), by
    )
    outcome = {"at": trust.assessed_at.isoformat(), "reliable": reliable, "ref": ref}
    trust.evidence = [*trust.evidence, outcome][-MOST_EVIDENCE:]
    trust.save(update_fields=("evidence",))
    return trust


def act_of(memory: Memory, *, contradicts: bool) -> Act:
    if memory.kind in (Kind.VALUE, Kind.NARRATIVE, Kind.DRIVE):
        return Act.CHANGE_VALUE
    if not contradicts:
        return Act.SUGGEST
    return Act.CONTRADICT_SELF if memory.details.get("scope") == "self" else Act.CONTRADICT_WORLD


def advice(persona: Persona, source: str, act: Act, domain: str = GENERAL) -> str:
    """Empty when the source is trusted enough. A source may be a chain, written `a > b > c`."""
    score = passed_on(persona, [name.strip() for name in source.split(" > ")], domain)
    if score >= act.threshold:
        return ""
    return f"From {source}, trusted {score:.2f}; {act.threshold} is advised to {act.words}."


def advice_on(persona: Persona, memory: Memory, *, contradicts: bool) -> str:
    if not memory.source_entity:
        return ""
    act = act_of(memory, contradicts=contradicts)
    return advice(persona, memory.source_entity, act, domain_of(memory))


def domain_of(memory: Memory) -> str:
    return str(memory.details.get("domain", GENERAL))
