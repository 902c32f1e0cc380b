"""What the console's views share. Each starts from the personas that the viewer may see."""

from collections.abc import Callable
from typing import Any, TypeVar

from django.contrib import admin
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.http import urlencode
from django.views.decorators.http import require_http_methods

from kairo_core.admin import visible_personas
from kairo_core.models import Persona

View = Callable[..., HttpResponseBase]
Row = TypeVar("Row", bound=Model)


def page(view: View) -> View:
    return _for_staff(view, "GET", "HEAD")


def form_page(view: View) -> View:
    return _for_staff(view, "GET", "HEAD", "POST")


def action(view: View) -> View:
    return _for_staff(view, "POST")


def _for_staff(view: Any, *methods: str) -> View:
    guarded: View = admin.site.admin_view(require_http_methods(methods)(view))
    return guarded


def visible(request: HttpRequest, rows: QuerySet[Row], pk: int) -> Row:
    return get_object_or_404(rows.filter(persona__in=visible_personas(request)), pk=pk)


def visible_persona(request: HttpRequest, pk: int) -> Persona:
    return get_object_or_404(visible_personas(request).select_related("owner"), pk=pk)


def show(request: HttpRequest, name: str, title: str, *, status: int = 200, **context: Any) -> HttpResponse:
    around = admin.site.each_context(request) | {"title": title}
    return render(request, f"console/{name}.html", around | context, status=status)


def url_of(name: str, *keys: object, **query: int) -> str:
    return reverse(f"console:{name}", args=keys) + (f"?{urlencode(query)}" if query else "")
