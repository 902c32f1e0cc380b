"""The frame's part of an erasure. Its words are all in texts, so it says which, and retracts what loses them."""

import json
from collections.abc import Collection, Iterator
from typing import NamedTuple
from uuid import UUID

from django.db.models import Q

from frames.models import Delta, Frame
from frames.rules.vocabulary import FOLLOWS_A_BRANCH, Dimension, Source
from frames.store.deltas import read_rulings
from frames.store.settlement import remediate
from kairo_core.db.batches import BATCH
from kairo_core.ledger.book import Book
from kairo_core.models import Persona

WHY = "Its words were erased."
WRITTEN_BY_THE_MODEL = (
    Source.GENERATED_SELF_REPORT,
    Source.MODEL_REASONING,
    Source.VALIDATED_SELF_AUTHORSHIP,
)


class Worded(NamedTuple):
    """A proposal, and the numbers of the texts in which it has words from dialogue."""

    turn: UUID
    revision: int | None
    texts: tuple[int, ...]
    quote: int | None
    # What the quote was found in.
    ref: str
    # A reducer took single words from the user's message.
    is_topic: bool


def worded(persona: Persona) -> Iterator[Worded]:
    """Evictions and undos are left out: they repeat the texts of a proposal, and are no source of them."""
    authored = Q(source__in=(*WRITTEN_BY_THE_MODEL, Source.SYSTEM)) | Q(detail__contains='"support"')
    raised = Q(dimension=Dimension.ATTENTION, source=Source.PRESENT_USER_EVENT)
    doubted = Q(dimension=Dimension.UNCERTAINTIES, source=Source.RETRIEVED_HISTORY)
    deltas = Delta.objects.filter(authored | raised | doubted, persona=persona).exclude(
        reason__in=FOLLOWS_A_BRANCH
    )
    rows = deltas.exclude(source=Source.SYSTEM, value=None).values_list(
        "candidate__uid", "revision", "source", "key__number", "value__number", "quote__number", "detail"
    )
    for turn, revision, source, key, value, quote, detail in rows.iterator(BATCH):
        details = json.loads(detail) if '"support"' in detail else {}
        if details or source in (*WRITTEN_BY_THE_MODEL, Source.SYSTEM):
            texts = (key, value) if value else (key,)
            yield Worded(turn, revision, texts, quote, details.get("ref", ""), is_topic=False)
        elif value:
            topic = key if source == Source.PRESENT_USER_EVENT else value
            yield Worded(turn, revision, (topic,), None, "", is_topic=True)


def fields_losing(
    persona: Persona, texts: Collection[int], origins: Collection[int], scopes: Collection[str]
) -> list[int]:
    """The deltas of the present fields that have one of these texts, first revisions or scopes."""
    present = Delta.objects.filter(version__persona=persona, version__until=None)
    rows = present.values_list("pk", "key__number", "value__number", "revision", "scope", "detail")
    return [
        pk
        for pk, key, value, revision, scope, detail in rows
        if key in texts
        or value in texts
        or scope in scopes
        or json.loads(detail).get("restores", revision) in origins
    ]


def retract(book: Book, deltas: Collection[int]) -> Frame:
    """Call it before their texts change, while each field still has a key of its own."""
    rulings = read_rulings(Delta.objects.filter(pk__in=deltas)).values()
    return remediate(book, {ruling.proposal.address: None for ruling in rulings}, WHY, by="erasure")


def revisions_with(persona: Persona, texts: Collection[int] = ()) -> set[int]:
    """The committed fields, of any time, whose key or value was erased or is among `texts`."""
    versions = Delta.objects.filter(version__persona=persona).exclude(
        dimension__in=(Dimension.AFFECT, Dimension.ACTIVE_MEMORIES)
    )
    rows = versions.values_list("revision", "key__number", "value__number", "key__erased", "value__erased")
    return {
        revision
        for revision, key, value, *erased in rows.iterator(BATCH)
        if revision and (any(erased) or key in texts or value in texts)
    }
