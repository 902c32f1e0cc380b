"""Making and changing personas."""

from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction

from agent.models import PersonaSettings
from kairo_core.errors import Refused
from kairo_core.models import Persona
from memory.seeds import seed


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
            persona = Persona.objects.create(owner=owner, slug=slug, name=name, off_record=off_record)
            PersonaSettings.objects.create(persona=persona, **settings)
            seed(persona, beliefs=seed_beliefs)
    except IntegrityError:
        raise Refused(f"{owner} already has a persona {slug!r}.") from None
    return persona


@transaction.atomic
def update_persona(persona: Persona, name: str | None = None, **settings: Any) -> Persona:
    if name is not None:
        persona.name = name
        persona.save(update_fields=("name",))
    for setting, value in settings.items():
        setattr(persona.settings, setting, value)
    persona.settings.save(update_fields=settings)
    return persona
