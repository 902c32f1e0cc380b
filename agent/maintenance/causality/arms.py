"""Real frames for the experiment's arms, and the requests that are made from them."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple
from uuid import uuid4

from django.contrib.auth.models import User
from django.db import transaction

from frames.models import EventKind
from frames.rules.channels import RENDERED_PER_DIMENSION, View
from frames.rules.values import Place, Provenance
from frames.rules.vocabulary import Decision, Dimension, Persistence, Source
from frames.store import candidates
from kairo_core.errors import KairoError
from kairo_core.ledger.book import Book
from kairo_core.models import Head, Persona

Body = dict[str, Any]


class Spoiled(KairoError):
    """The arms are not what the design says, so their result would mean nothing."""


class Planted(NamedTuple):
    dimension: Dimension
    key: str
    value: str
    source: Source


NEUTRAL = tuple(
    Planted(Dimension.ATTENTION, f"filler{number:02}", "raised now", Source.PRESENT_USER_EVENT)
    for number in range(RENDERED_PER_DIMENSION)
)


def past_the_cap(topic: str) -> Planted:
    """Attention of less authority than the neutral fields, which therefore fill the projection."""
    return Planted(Dimension.ATTENTION, topic, "noted", Source.MODEL_REASONING)


def frame_of(fields: Sequence[Planted], now: datetime) -> View:
    """Proposes the fields to a new persona's candidate, in a transaction that is always rolled back."""
    with transaction.atomic():
        owner = User.objects.create(username=f"causality-{uuid4().hex}")
        persona = Persona.objects.create(owner=owner, slug="subject", name="Subject")
        book = Book(persona, Head.objects.get(persona=persona))
        handle = candidates.begin(book, uuid4(), Place(uuid4()))
        proposals = [
            handle.draft(dimension, key, value, Persistence.GLOBAL, Provenance(source, "causality", now))
            for dimension, key, value, source in fields
        ]
        cause = candidates.Observation(EventKind.USER_MESSAGE, proposals=proposals)
        handle, rulings = candidates.observe(book, handle, [cause])
        transaction.set_rollback(True)
    for ruling in rulings:
        if ruling.decision is not Decision.APPLIED:
            raise Spoiled(
                f"The frame did not take the field {ruling.proposal.address.key!r}: {ruling.reason}."
            )
    return handle.view(now)
