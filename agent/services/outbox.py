"""Writes outbox rows, in the transaction that owes them."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction

from agent.models import Delivery, Turn
from kairo_core.db.statements import insert
from kairo_core.ledger.book import Book
from kairo_core.process.workers import wake

Destination = Delivery.Destination
DRAIN = "agent.tasks.drain_outbox"


def enqueue(book: Book, turn: Turn | None, payloads: Mapping[Destination, Mapping[str, Any]]) -> None:
    rows = [
        Delivery(persona=book.persona, turn=turn, destination=destination, payload=kept)
        for destination, payload in payloads.items()
        if (kept := {name: value for name, value in payload.items() if value})
    ]
    if insert(rows):
        transaction.on_commit(lambda: wake(DRAIN))
