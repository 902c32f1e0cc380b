"""What a private workspace keeps from other places: its chats, the fields that they wrote, and their memories."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from uuid import UUID

from django.db.models import Q, QuerySet

from agent.models import Message, Session
from frames.models import Delta
from frames.rules.values import Fields
from kairo_core.db.batches import batched
from kairo_core.models import Persona
from memory.capture import from_origins
from memory.enclosures import redraw
from memory.models import Actor
from memory.records.writer import writing
from memory.sight import Sight

FIELD = "field:"


def hidden_chats(persona: Persona, sight: Sight) -> QuerySet[Session, UUID]:
    private = Session.everything.filter(persona=persona, workspace__private=True)
    return private.exclude(Q(workspace__uid=sight.inside)).values_list("uid", flat=True)


def hidden_fields(persona: Persona, fields: Fields, sight: Sight) -> frozenset[int]:
    """By `Field.origin`: those that a hidden chat wrote, and those whose copy in memory is hidden."""
    origins = {f"{FIELD}{field.origin}": field.origin for field in fields.values()}
    written = Delta.objects.filter(
        persona=persona, revision__in=origins.values(), candidate__session__in=hidden_chats(persona, sight)
    )
    copies = from_origins(persona, origins).exclude(enclosure=None).values_list("origin", "enclosure")
    return frozenset(
        (
            *filter(None, written.values_list("revision", flat=True)),
            *(origins[origin] for origin, enclosure in copies if not sight.admits(enclosure)),
        )
    )


def fields_in_sight(persona: Persona, fields: Fields, sight: Sight) -> Fields:
    hidden = hidden_fields(persona, fields, sight)
    return {address: field for address, field in fields.items() if field.origin not in hidden}


def enclosure_of_field(persona: Persona, origin: int) -> UUID | None:
    writer = Delta.objects.filter(persona=persona, revision=origin).values("candidate__session")
    private = Session.everything.filter(uid__in=writer, workspace__private=True)
    return private.values_list("workspace__uid", flat=True).first()


@contextmanager
def rescoping(persona: Persona, moved: Q, opened: UUID | None = None) -> Iterator[None]:
    """For a change to which workspace keeps the `moved` sessions. Memory follows in the same transaction."""
    with writing(persona, Actor.OWNER) as writer:
        yield
        sessions = Session.everything.filter(moved | Q(workspace__private=True), persona=persona)
        redraw(persona, dict(_said_in(persona, sessions.select_related("workspace"))), writer.version, opened)


def _said_in(persona: Persona, sessions: Iterable[Session]) -> Iterator[tuple[str, UUID | None]]:
    enclosures = {session.uid: session.enclosure for session in sessions}
    for some in batched(enclosures):
        messages = Message.objects.filter(session__uid__in=some).values_list("uid", "session__uid")
        yield from ((f"message:{uid}", enclosures[session]) for uid, session in messages)
        deltas = Delta.objects.filter(persona=persona, candidate__session__in=some, revision__isnull=False)
        for revision, session in deltas.values_list("revision", "candidate__session"):
            assert session
            yield f"{FIELD}{revision}", enclosures[session]
