"""Makes again what a persona's file leaves out: the indexes, and the transcript files."""

from collections.abc import Callable
from uuid import UUID

from django.db import transaction

from agent.outbox.queue import Destination, enqueue
from agent.portability.exporting import ROWS_AT_ONCE
from archive import indexing as archive_indexing
from archive import transcripts
from archive.models import Entry
from kairo_core.batches import batched
from kairo_core.ledger import Book
from kairo_core.models import Head, Persona
from kairo_core.waking import wake
from memory import indexing as memory_indexing
from memory.models import Memory
from memory.records.writing import EMBED


def build_indexes(persona: Persona, on_row: Callable[[int], object]) -> None:
    entries = Entry.objects.filter(persona=persona).select_related("text").only("text__body").order_by("seq")
    for some in batched(entries.iterator(ROWS_AT_ONCE), ROWS_AT_ONCE):
        archive_indexing.index(persona, some)
        on_row(len(some))
    version = memory_indexing.next_version(persona.pk)
    memories = Memory.objects.filter(persona=persona).only("text", "gloss").order_by("pk")
    for batch in batched(memories.iterator(ROWS_AT_ONCE), ROWS_AT_ONCE):
        memory_indexing.index(persona.pk, batch, version)
        on_row(len(batch))
    transaction.on_commit(lambda: wake(EMBED))


def owe_transcripts(head: Head) -> None:
    """Files cannot be rolled back, so they follow the commit. The outbox writes them if this process dies."""
    sessions = Entry.objects.filter(persona=head.persona).values_list("session", flat=True).distinct()
    batches = list(batched(sorted(sessions), ROWS_AT_ONCE))
    for batch in batches:
        enqueue(Book(head.persona, head), None, {Destination.ARCHIVE: {"transcripts": list(map(str, batch))}})
    transaction.on_commit(lambda: _write(head.persona, batches), robust=True)


def _write(persona: Persona, batches: list[list[UUID]]) -> None:
    for sessions in batches:
        with transaction.atomic():
            for session in sessions:
                transcripts.update(persona, session)
