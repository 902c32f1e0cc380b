"""The tables whose rows belong to a persona."""

from functools import cache
from graphlib import TopologicalSorter
from typing import Any

from django.apps import apps
from django.db.models import Model

from kairo_core.models import Persona


@cache
def owned_models() -> tuple[type[Model], ...]:
    """Each comes after those that it refers to, but for its `links_ahead`."""
    owned = [model for model in apps.get_models() if not model._meta.proxy and _is_owned(model)]
    parents = {
        model: [link.related_model for link in _links(model) if link not in links_ahead(model)]
        for model in owned
    }
    return tuple(model for model in TopologicalSorter(parents).static_order() if model in parents)


def links_ahead(model: type[Model]) -> list[Any]:
    """The optional keys that close a circle: to the model itself, or to one that cannot do without it."""
    return [
        link
        for link in _links(model)
        if link.null
        and (
            link.related_model is model
            or any(back.related_model is model and not back.null for back in _links(link.related_model))
        )
    ]


def _is_owned(model: type[Model]) -> bool:
    return any(link.name == "persona" and link.related_model is Persona for link in _links(model))


def _links(model: type[Model]) -> list[Any]:
    return [field for field in model._meta.fields if field.is_relation]
