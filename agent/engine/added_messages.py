"""Adding what was said elsewhere to a session, with no turn and no model."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID, uuid4, uuid5

from django.utils import timezone

from agent.engine.branch_switch import idle
from agent.models import Message, Session
from agent.models.conversations import Role
from agent.services.outbox import Destination, enqueue
from agent.sessions.actions import add_message
from agent.sessions.titles import title_if_none
from kairo_core.errors import Refused
from kairo_core.ledger.book import Book
from kairo_core.limits import MESSAGE_CHARS, within


@dataclass(frozen=True, slots=True)
class Told:
    role: Role
    text: str
    speaker: str = ""
    model: str = ""
    external_id: str = ""
    at: datetime | None = None


def add_messages(session: Session, told: Sequence[Told], *, idempotency_key: str = "") -> Message:
    """Extends the active branch by all of them or none, and returns the last. The frame stays as it is."""
    words = [within(each.text, MESSAGE_CHARS, "A message") for each in told]
    if not all(map(str.strip, words)):
        raise Refused("A message needs some text.")
    # The key decides the ids, so the messages are their own record of having been added.
    batch = uuid5(session.uid, idempotency_key) if idempotency_key else uuid4()
    uids = [uuid5(batch, str(place)) for place in range(len(told) + 1)]
    with idle(session) as (book, session):
        book.refuse_if_erased(timezone.now())
        if earlier := list(session.messages.filter(uid__in=uids).select_related("text").order_by("seq")):
            return _repeated(earlier, words, session)
        seqs = []
        for uid, each, text in zip(uids, told, words, strict=False):
            session.leaf = last = _add(book, session, uid, each, text)
            seqs.append(last.seq)
        if session.on_record:
            said = {"messages": seqs}
            enqueue(book, None, {Destination.ARCHIVE: said, Destination.MEMORY: said})
        session.updated_at = timezone.now()
        session.save(update_fields=("leaf", "updated_at", *title_if_none(session, words[0])))
    return last


def _add(book: Book, session: Session, uid: UUID, told: Told, words: str) -> Message:
    columns: dict[str, Any] = {"uid": uid, "at": told.at or timezone.now()}
    if session.on_record:
        name = book.share([told.speaker])[told.speaker] if told.speaker else None
        columns |= {"name": name, "external_id": told.external_id}
    return add_message(book, session, session.leaf, told.role, words, model=told.model, **columns)


def _repeated(earlier: list[Message], words: list[str], session: Session) -> Message:
    """Words that were erased since, or held off the record, cannot be compared."""
    if len(earlier) != len(words) or any(
        session.on_record and not message.text.erased and message.text.body != text
        for message, text in zip(earlier, words, strict=True)
    ):
        raise Refused("This Idempotency-Key was already used in this session, for other messages.")
    return earlier[-1]
