"""Whose personas a caller may reach."""

from dataclasses import dataclass, field
from typing import Any

from django.db.models import QuerySet

from kairo_core.models import Persona


@dataclass(frozen=True)
class Grant:
    """What a token allows. The default is all that its user may do."""

    persona_id: int | None = None
    write: bool = True
    entity: str = ""
    token_id: int | None = field(default=None, compare=False)

    @property
    def is_narrowed(self) -> bool:
        return self.persona_id is not None or bool(self.entity)


def personas_of(user: Any, grant: Grant | None = None) -> QuerySet[Persona]:
    """Where every read starts."""
    owned = Persona.objects.filter(owner_id=user.pk)
    return owned.filter(pk=grant.persona_id) if grant and grant.persona_id else owned
