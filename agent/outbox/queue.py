"""Writes outbox rows, in the transaction that owes them."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction

from agent.models import Delivery, Turn
from agent.sessions.branches import Switch
from agent.turns.running import Remembrance
from kairo_core.ledger import Book
from kairo_core.waking import wake

Destination = Delivery.Destination
DRAIN = "agent.tasks.drain_outbox"


def enqueue(book: Book, turn: Turn | None, payloads: Mapping[Destination, Mapping[str, Any]]) -> None:
    rows = [
        Delivery(persona=book.persona, turn=turn, destination=destination, payload=kept)
        for destination, payload in payloads.items()
        if (kept := {name: value for name, value in payload.items() if value})
    ]
    if Delivery.objects.bulk_create(rows):
        transaction.on_commit(lambda: wake(DRAIN))


def enqueue_accepted(
    book: Book, turn: Turn, said: Sequence[int], switch: Switch, remembrances: Sequence[Remembrance]
) -> None:
    dialogue = (
        {"messages": said, "switched": (*switch.left, *switch.joined)} if turn.session.on_record else {}
    )
    kept = {"remember": [_stored(book, wanted, turn.session.on_record) for wanted in remembrances]}
    enqueue(book, turn, {Destination.ARCHIVE: dialogue, Destination.MEMORY: {**dialogue, **kept}})


def enqueue_discarded(book: Book, turn: Turn, switch: Switch | None = None) -> None:
    """What was said still goes to the archive. Memory takes the message once some answer to it is accepted."""
    if turn.session.on_record:
        said = [message.seq for message in (turn.question, turn.answer) if message]
        moved = (*switch.left, *switch.joined) if switch else ()
        payloads = {
            Destination.ARCHIVE: {"switched": (*said, *moved)},
            Destination.MEMORY: {"switched": moved},
        }
        enqueue(book, turn, payloads)


def _stored(book: Book, wanted: Remembrance, on_record: bool) -> dict[str, Any]:
    evidence = wanted.evidence
    text, quote = book.store([wanted.text, evidence.quote if on_record else ""])
    return {
        "kind": wanted.kind,
        "text": text.number,
        "quote": quote.number,
        "support": evidence.support,
        "ref": evidence.ref,
    }
