"""Moving a session to another of its branches."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.utils import timezone

from agent.engine.endings import fail_expired
from agent.models import Message, Session
from agent.services.outbox import Destination, enqueue
from agent.sessions.actions import idle_session
from agent.sessions.branches import active_seqs
from agent.sessions.pages import newest_leaf_under
from kairo_core.ledger.book import Book, ledger


@contextmanager
def idle(asked: Session) -> Iterator[tuple[Book, Session]]:
    """The ledger, and the session as it is under that lock. No turn is running in it."""
    fail_expired(asked.turns.all())
    with ledger(asked.persona) as book:
        yield book, idle_session(asked)


def activate_message(message: Message) -> Session:
    """Makes the newest branch through the message the active one. The frame stays as it is."""
    with idle(message.session) as (book, session):
        before = active_seqs(session)
        session.leaf, session.updated_at = newest_leaf_under(message), timezone.now()
        session.save(update_fields=("leaf", "updated_at"))
        if session.on_record:
            moved = {"switched": sorted(before ^ active_seqs(session))}
            enqueue(book, None, {Destination.ARCHIVE: moved, Destination.MEMORY: moved})
    return session
