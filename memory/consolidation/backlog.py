"""What consolidation has not read yet."""

from collections.abc import Iterable

from django.db.models import F, Q, QuerySet

from kairo_core.models import Persona
from memory.models import ASSISTANT, Actor, Kind, Memory, Source, current
from memory.sight import GENERAL, Sight

IMPORTED = Q(source_type=Source.IMPORT)
# What is drawn from an outside entity's words would be the persona's own, and could displace the user's.
OUTSIDERS = Q(created_by=Actor.OUTSIDE)
# After this many failed calls a memory is set aside, until the owner asks for processing.
MOST_FAILURES = 3


def unread(kind: Kind) -> QuerySet[Memory]:
    """Of every persona. It has a partial index, so its cost follows the backlog and not the stack."""
    waiting = Memory.objects.filter(
        current(), processed_at=None, kind=kind, failed_readings__lt=MOST_FAILURES
    )
    return waiting.exclude(speaker=ASSISTANT).exclude(OUTSIDERS)


def unprocessed(*, imported: bool = False) -> QuerySet[Memory]:
    """People's messages that wait to be processed: those said to Kairo, or else the imported ones."""
    return unread(Kind.RAW).filter(IMPORTED if imported else ~IMPORTED)


def cleared(persona: Persona, sight: Sight = GENERAL) -> QuerySet[Memory]:
    """What background work may show a model. An imported memory waits until the owner has had one read it."""
    own = Memory.objects.filter(current(), sight.condition, persona=persona).exclude(OUTSIDERS)
    return own.exclude(IMPORTED & Q(processed_at=None))


def put_off(memories: Iterable[Memory]) -> None:
    """After a failed call. They go behind the rest and are read one by one, so that none can block the others."""
    rows = Memory.objects.filter(pk__in=[memory.pk for memory in memories])
    rows.update(failed_readings=F("failed_readings") + 1)


def set_aside(persona: Persona) -> QuerySet[Memory]:
    return Memory.objects.filter(
        current(), persona=persona, processed_at=None, failed_readings__gte=MOST_FAILURES
    )


def bring_back(persona: Persona) -> None:
    set_aside(persona).update(failed_readings=MOST_FAILURES - 1)
