"""The archive's part of an erasure. Its entries refer to texts, so it has an index and files to keep in step."""

import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress

from django.db.models import Q

from archive import transcripts
from archive.models import Entry, Transcript
from archive.search_index import reindexing
from kairo_core.ledger.audit import Audit
from kairo_core.models import Persona, Text


@contextmanager
def rewriting(persona: Persona, texts: Collection[Text]) -> Iterator[None]:
    """Goes around the rewrite of one batch, in its transaction. `rewrite_files` then brings the files along."""
    with reindexing(persona, texts):
        yield
    entries = Entry.objects.filter(Q(text__in=texts) | Q(name__in=texts), persona=persona)
    # A file that a delivery has written but not yet recorded has no row that this transaction can see.
    sessions = set(entries.values_list("session", flat=True))
    rows = [Transcript(persona=persona, session=session) for session in sorted(sessions)]
    Transcript.objects.bulk_create(
        rows,
        update_conflicts=True,
        unique_fields=("session",),
        update_fields=("written_seq", "written_bytes"),
    )


def rewrite_files(persona: Persona) -> None:
    stale = Transcript.objects.filter(persona=persona, written_seq=0)
    audit = Audit(persona.pk)
    for session in list(stale.values_list("session", flat=True)):
        transcripts.update(persona, session, audit=audit)


def remove_files(persona: Persona) -> None:
    with suppress(FileNotFoundError):
        shutil.rmtree(transcripts.folder_of(persona))
