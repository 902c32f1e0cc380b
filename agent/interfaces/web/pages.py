"""What the pages' views share. Every look-up starts from the signed-in user's personas."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast
from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from agent.interfaces.web import shell
from kairo_core.access import personas_of
from kairo_core.dates.zones import zone_of
from kairo_core.models import Persona

View = Callable[..., HttpResponse]
Row = TypeVar("Row", bound=Model)


def page(view: View) -> View:
    """For a view that changes nothing."""
    return never_cache(require_safe(_signed_in(view)))


def form_page(view: View) -> View:
    return never_cache(require_http_methods(["GET", "HEAD", "POST"])(_signed_in(view)))


def _signed_in(view: View) -> View:
    @wraps(view)
    def in_the_users_zone(request: HttpRequest, **route: Any) -> HttpResponse:
        try:
            with timezone.override(zone_of(request.user)):
                return view(request, **route)
        except shell.NoPersona:
            return redirect("new-persona")
        except Http404:
            return render(request, "not_found.html", status=404)

    return login_required(in_the_users_zone)


def user_of(request: HttpRequest) -> User:
    return cast(User, request.user)


def persona_of(request: HttpRequest) -> Persona:
    """The one that `?persona=` names, or else the one that was last talked to."""
    return shell.chosen_persona(user_of(request), request.GET.get("persona"))


def owned(request: HttpRequest, rows: QuerySet[Row]) -> QuerySet[Row]:
    return rows.filter(persona__in=personas_of(request.user))


def in_shell(request: HttpRequest, template: str, persona: Persona, **context: Any) -> HttpResponse:
    around = shell.shell_context(user_of(request), persona, context.get("session"))
    return render(request, template, around | context)


def uuid_or_none(text: str | None) -> UUID | None:
    try:
        return UUID(text or "")
    except ValueError:
        return None
