"""What consolidation has not read yet."""

from django.db.models import Q, QuerySet

from memory.models import Kind, Memory, Source, current

ASSISTANT = "assistant"
IMPORTED = Q(source_type=Source.IMPORT)


def unread(kind: Kind) -> QuerySet[Memory]:
    """Of every persona. It has a partial index, so its cost follows the backlog and not the stack."""
    return Memory.objects.filter(current(), processed_at=None, kind=kind).exclude(speaker=ASSISTANT)


def unprocessed(*, imported: bool = False) -> QuerySet[Memory]:
    """People's messages that wait to be processed: those said to Kairo, or else the imported ones."""
    return unread(Kind.RAW).filter(IMPORTED if imported else ~IMPORTED)
