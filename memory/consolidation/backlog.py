"""What consolidation has not read yet."""

from collections.abc import Iterable

from django.db.models import F, Q, QuerySet

from kairo_core.models import Persona
from memory.models import Actor, Kind, Memory, Source, current

ASSISTANT = "assistant"
IMPORTED = Q(source_type=Source.IMPORT)
# After this many failed calls a memory is set aside, until the owner asks for processing.
MOST_FAILURES = 3


def unread(kind: Kind) -> QuerySet[Memory]:
    """Of every persona. It has a partial index, so its cost follows the backlog and not the stack."""
    waiting = Memory.objects.filter(
        current(), processed_at=None, kind=kind, failed_readings__lt=MOST_FAILURES
    )
    # What is drawn from an outside entity's words would be the persona's own, and could displace the user's.
    return waiting.exclude(speaker=ASSISTANT).exclude(created_by=Actor.OUTSIDE)


def unprocessed(*, imported: bool = False) -> QuerySet[Memory]:
    """People's messages that wait to be processed: those said to Kairo, or else the imported ones."""
    return unread(Kind.RAW).filter(IMPORTED if imported else ~IMPORTED)


def cleared(persona: Persona) -> QuerySet[Memory]:
    """The current memories, without imported ones that the owner has not yet had a model read."""
    return Memory.objects.filter(current(), persona=persona).exclude(IMPORTED & Q(processed_at=None))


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
