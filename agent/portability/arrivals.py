"""What the two kinds of import have in common."""

from dataclasses import dataclass

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError

from kairo_core.errors import Conflict, Refused
from kairo_core.models import Persona


@dataclass(frozen=True, slots=True)
class Arrival:
    persona: Persona
    # What the user should know about what did not come along as it was.
    notices: list[str]


def free_slug(owner: User, slug: str) -> str:
    try:
        Persona._meta.get_field("slug").clean(slug, None)
    except ValidationError:
        raise Refused(
            f"{slug[:80]!r} is no slug. Give one of up to 64 letters, digits, hyphens and underscores."
        ) from None
    if Persona.objects.filter(owner=owner, slug=slug).exists():
        raise Conflict(
            f"{owner} already has a persona {slug!r}, and an import makes a new one. "
            "Give it another short name (`--persona` in a command, `slug` in the API). Nothing was imported."
        )
    return slug
