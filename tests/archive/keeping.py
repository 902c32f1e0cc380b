from uuid import uuid4

from django.utils import timezone

from archive import actions, transcripts
from archive.models import Entry
from kairo_core.ledger.book import ledger


def archived(persona, *bodies, at=None, session=None):
    """One session, in which the user and the assistant take turns."""
    session = session or uuid4()
    with ledger(persona) as book:
        entries = [
            Entry(
                at=at or timezone.now(),
                session=session,
                message=uuid4(),
                position=text.number,
                role=("user", "assistant")[number % 2],
                text=text,
            )
            for number, text in enumerate(book.store(bodies))
        ]
        actions.record(book, entries)
    transcripts.update(persona, session)
    return entries
