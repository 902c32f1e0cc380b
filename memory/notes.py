"""Notes that the persona asked to keep."""

from datetime import datetime

from django.db import transaction

from kairo_core.models import Persona
from memory.capture import from_origins
from memory.indexing import index, next_version
from memory.models import Actor, Kind, Memory


@transaction.atomic
def keep_note(
    persona: Persona, origin: str, kind: str, text: str, quote: str, ref: str, said_at: datetime
) -> None:
    version = next_version(persona.pk)
    if not from_origins(persona, [origin]).exists():
        note = Memory.objects.create(
            persona=persona,
            kind=Kind.NOTE,
            text=text,
            details={"type": kind, "quote": quote},
            origin=origin,
            derived_from=[ref] if ref else [],
            created_by=Actor.PERSONA,
            said_at=said_at,
        )
        index(persona.pk, [note], version)
