"""Making and changing personas."""

from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction

from agent.models import Connection, PersonaSettings
from kairo_core.errors import Invalid, Refused
from kairo_core.models import Persona
from memory.seeds import seed

NOT_SHARED = "No connection of this name is shared with you. The operator shares one under Settings, Models."


def check_slug(slug: str) -> None:
    try:
        Persona._meta.get_field("slug").clean(slug, None)
    except ValidationError:
        raise Refused(
            f"{slug[:80]!r} is no slug. Give one of up to 64 letters, digits, hyphens and underscores."
        ) from None


def create_persona(
    owner: User, slug: str, name: str, *, off_record: bool = False, seed_beliefs: bool = True, **settings: Any
) -> Persona:
    try:
        with transaction.atomic():
            _check_connection(owner, settings.get("connection"))
            persona = Persona.objects.create(owner=owner, slug=slug, name=name, off_record=off_record)
            PersonaSettings.objects.create(persona=persona, **settings)
            seed(persona, beliefs=seed_beliefs)
    except IntegrityError:
        raise Refused(f"{owner} already has a persona {slug!r}.") from None
    return persona


@transaction.atomic
def update_persona(persona: Persona, name: str | None = None, **settings: Any) -> Persona:
    _check_connection(persona.owner, settings.get("connection"))
    if name is not None:
        persona.name = name
        persona.save(update_fields=("name",))
    for setting, value in settings.items():
        setattr(persona.settings, setting, value)
    persona.settings.save(update_fields=settings)
    return persona


def _check_connection(owner: User, connection: Connection | None) -> None:
    """It holds the row, so that unsharing comes wholly before or after."""
    if connection is None:
        return
    row = Connection.objects.filter(pk=connection.pk)
    if not (row.select_for_update().first() and row.open_to(owner).exists()):
        raise Invalid({"connection": [NOT_SHARED]})
