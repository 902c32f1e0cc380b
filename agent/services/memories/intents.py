"""A turn's decisions about memory. They are checked at once, and take effect only if the turn settles."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db import transaction
from pydantic import ValidationError

import agent.services.memories.reflection  # noqa: F401
from agent.models import Session
from agent.services.memories.screen import follow_in_memory
from agent.services.tools import TOOLS, Arguments, Caller, To
from agent.sessions.branches import Switch
from kairo_core.db.batches import batched
from kairo_core.errors import KairoError
from kairo_core.ledger.book import Book
from kairo_core.models import Persona, Text
from memory.enclosures import within
from memory.records.steps import noted
from memory.sight import Sight


@dataclass(frozen=True, slots=True)
class Intent:
    operation: str
    arguments: Arguments
    # Whether first-hand words back it. If not, it is dropped when the turn reads outside content.
    backed: bool = False


def try_out(session: Session, switch: Switch, intents: Sequence[Intent]) -> None:
    """Raises what carrying them out would raise, once the turn has moved the active branch. It changes nothing."""
    with transaction.atomic(), within(session.enclosure):
        for seqs, aside in ((switch.left, True), (switch.joined, False)):
            moved = [message for some in batched(seqs) for message in session.messages.filter(seq__in=some)]
            follow_in_memory(session.persona, moved, aside=aside)
        for intent in intents:
            TOOLS[To.TEND_MEMORY][intent.operation].run(
                Caller(session.persona, sight=Sight(session.enclosure)), intent.arguments
            )
        transaction.set_rollback(True)


def stored(book: Book, intents: Sequence[Intent]) -> list[list[Any]]:
    """For an outbox row. The arguments hold dialogue, so they go in texts, where an erasure finds them."""
    bodies = [
        json.dumps(intent.arguments.model_dump(mode="json", exclude_defaults=True), ensure_ascii=False)
        for intent in intents
    ]
    return [[intent.operation, text.number] for intent, text in zip(intents, book.store(bodies), strict=True)]


def carry_out(
    persona: Persona, entries: Sequence[Sequence[Any]], origin: str, enclosure: UUID | None
) -> list[str]:
    """Returns the operations that the state of memory no longer allows. Those are no reason to try again."""
    lapsed = []
    for place, (name, number) in enumerate(entries):
        wanted = TOOLS[To.TEND_MEMORY][name]
        try:
            with transaction.atomic(), noted(persona, origin), within(enclosure):
                body = Text.objects.get(persona=persona, number=number).body
                caller = Caller(persona, origin=f"{origin}#{place}", sight=Sight(enclosure))
                wanted.run(caller, wanted.arguments.model_validate_json(body))
        except (KairoError, ValidationError):
            lapsed.append(name)
    return lapsed
