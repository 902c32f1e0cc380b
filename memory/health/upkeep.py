"""What has been left too long."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet

from kairo_core.findings import MOST_CASES, Finding
from kairo_core.models import Persona
from memory.consolidation.backlog import unprocessed
from memory.embedding.loader import embedder_name
from memory.models import Change, Kind, Memory, Passage, Suggestion, current

LOW_CONFIDENCE = 0.4
GOAL_STALE_DAYS = {"task": 60, "exploration": 90, "commitment": 180, "aspiration": 365}
RELATIONSHIP_STALE = timedelta(days=180)
# Consolidation runs daily, so only what is older than this is overdue.
CONSOLIDATION_DUE = timedelta(days=2)
SUGGESTION_DUE = timedelta(days=30)


def upkeep(persona: Persona, now: datetime) -> Iterator[Finding]:
    memories = Memory.objects.filter(current(), persona=persona)
    yield _found(
        "low_confidence",
        f"Beliefs with a confidence under {LOW_CONFIDENCE}",
        "Reinforce, revise or forget each.",
        memories.filter(kind=Kind.BELIEF, confidence__lt=LOW_CONFIDENCE),
    )
    yield _found(
        "stale_goals",
        "Active goals that nothing has touched for long",
        "Mark each as completed, paused or abandoned, or reinforce it.",
        memories.filter(_stale_goal(now), kind=Kind.GOAL, details__status="active"),
    )
    yield _found(
        "stale_relationships",
        f"Relationships with no news for {RELATIONSHIP_STALE.days} days",
        "Revise or forget each.",
        memories.filter(_untouched_since(now - RELATIONSHIP_STALE), kind=Kind.RELATIONSHIP),
    )
    yield _found(
        "consolidation_debt",
        "Messages that are overdue for consolidation",
        "Recall still finds them. Check that reflection is on, and that the model answers.",
        unprocessed().filter(persona=persona, stored_at__lt=now - CONSOLIDATION_DUE),
    )
    yield _found(
        "waiting_suggestions",
        f"Suggestions that have waited {SUGGESTION_DUE.days} days",
        "Accept or dismiss each.",
        Suggestion.objects.filter(
            persona=persona, status=Suggestion.Status.PENDING, created_at__lt=now - SUGGESTION_DUE
        ),
    )
    yield _found(
        "missing_vectors",
        "Memories with no vector from the present embedder",
        "Recall finds them by words. A running server embeds them.",
        _unembedded(persona),
    )


def _found(check: str, title: str, advice: str, rows: QuerySet[Memory] | QuerySet[Suggestion]) -> Finding:
    first = rows.order_by("pk").values_list("uid", flat=True)[:MOST_CASES]
    cases = [[f"{rows.model._meta.model_name}:{uid}"] for uid in first]
    return Finding(check, title, advice, len(cases) if len(cases) < MOST_CASES else rows.count(), cases)


def _untouched_since(moment: datetime) -> Q:
    changed = Change.objects.filter(memory=OuterRef("pk"), at__gte=moment)
    return Q(~Exists(changed), ~Q(confirmed_at__gte=moment), said_at__lt=moment)


def _stale_goal(now: datetime) -> Q:
    stale = Q()
    for kind, days in GOAL_STALE_DAYS.items():
        stale |= Q(details__type=kind) & _untouched_since(now - timedelta(days=days))
    return stale


def _unembedded(persona: Persona) -> QuerySet[Memory]:
    if not (name := embedder_name()):
        return Memory.objects.none()
    waiting = Passage.objects.filter(persona=persona).exclude(embedder=name)
    return Memory.objects.filter(pk__in=waiting.values("memory"))
