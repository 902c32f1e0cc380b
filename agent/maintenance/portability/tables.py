"""Which tables and columns a persona's file holds. A new model with a `persona` key is taken in by itself."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from django.db import models

from agent.maintenance.ownership import owned_models
from agent.maintenance.portability.columns import Field
from kairo_core.models import Persona

Model = type[models.Model]

# A row may be a million characters, so few are held at a time.
ROWS_AT_ONCE = 100
LEFT_OUT = {
    "agent.token": "It is a secret of this installation.",
    "agent.checkup": "It describes this installation's copy. The doctor runs again.",
    "archive.transcript": "The files are written again from the entries.",
    "memory.passage": "Passages, their words and their vectors are made again from the memories.",
}
LEFT_OUT_COLUMNS = {
    "agent.personasettings.tool_servers": "They are this installation's, and a file must enable none.",
    "kairo_core.head.fence": "It holds back the turns of this installation while something is erased.",
    "kairo_core.persona.transit_until": "Only a whole persona is exported.",
    "frames.candidate.secret": "Only the process that runs the turn may use it.",
}


@dataclass(frozen=True)
class Table:
    """Its integer keys stay behind. In the file, a row is named by its place in its table, from 1."""

    model: Model
    columns: dict[str, Field]

    @property
    def name(self) -> str:
        return self.model._meta.label_lower

    @property
    def is_numbered(self) -> bool:
        """Whether it has keys of its own, and not those of the rows that it extends."""
        return self.model._meta.auto_field is not None

    def rows(self, persona: Persona) -> models.QuerySet[Any]:
        owned = {"pk" if self.model is Persona else "persona": persona.pk}
        return self.model._base_manager.filter(**owned).order_by("pk")


@cache
def tables() -> dict[str, Table]:
    """The persona first, then the others by name."""
    owned = sorted(filter(_travels, owned_models()), key=lambda model: model._meta.label_lower)
    owned.insert(0, Persona)
    return {model._meta.label_lower: Table(model, _columns(model)) for model in owned}


def target_of(field: Field) -> Model | None:
    """The model whose integer keys the column holds."""
    model = None
    while isinstance(field, models.ForeignKey):
        field = field.target_field
        model = field.model
    return model


def _travels(model: Model) -> bool:
    return model in owned_models() and model._meta.label_lower not in LEFT_OUT


def _columns(model: Model) -> dict[str, Field]:
    """A key to the persona is implied. One to a row that stays behind, such as a connection, is dropped."""
    return {
        field.name: field
        for field in model._meta.concrete_fields
        if field is not model._meta.auto_field
        and f"{model._meta.label_lower}.{field.name}" not in LEFT_OUT_COLUMNS
        and ((target := target_of(field)) is None or _travels(target))
    }
