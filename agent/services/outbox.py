"""Writes outbox rows, in the transaction that owes them."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction

from agent.memories import intents
from agent.models import Delivery, Turn
from agent.sessions.branches import Switch
from agent.turns.running import RunningTurn
from kairo_core.ledger import Book
from kairo_core.statements import insert
from kairo_core.waking import wake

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


def enqueue_accepted(book: Book, turn: Turn, running: RunningTurn) -> None:
    assert turn.answer
    said = [*running.history.unanswered, turn.question.seq, turn.answer.seq]
    dialogue = {"messages": said, "switched": (*running.switch.left, *running.switch.joined)}
    dialogue, used = (dialogue, running.recalled) if turn.session.on_record else ({}, [])
    # The second check: what nothing backs does not outlast a turn that has since read outside content.
    allowed = [i for i in running.intents if i.backed or not running.handle.conditions.read_outside_content]
    payloads: dict[Destination, Mapping[str, Any]] = {
        Destination.ARCHIVE: dialogue,
        Destination.MEMORY: {**dialogue, "used": used, "intents": intents.stored(book, allowed)},
        Destination.FRAME_HISTORY: {"revision": turn.revision},
        Destination.SELF_MODEL: {"derive": True},
    }
    enqueue(book, turn, payloads)


def enqueue_discarded(book: Book, turn: Turn, switch: Switch | None = None) -> None:
    """What was said still goes to the archive. Memory takes the message once some answer to it is accepted."""
    said = [message.seq for message in (turn.question, turn.answer) if message]
    moved = (*switch.left, *switch.joined) if switch else ()
    dialogue = {Destination.ARCHIVE: {"switched": (*said, *moved)}, Destination.MEMORY: {"switched": moved}}
    enqueue(
        book, turn, {**(dialogue if turn.session.on_record else {}), Destination.SELF_MODEL: {"derive": True}}
    )
