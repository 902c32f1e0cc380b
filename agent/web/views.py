"""The chat page, and the pieces of it that its scripts ask for. None changes anything."""

from collections.abc import Callable
from typing import Any, cast
from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from agent.models import Message, Session
from agent.sessions.off_record import words_of
from agent.web import shell, thread
from kairo_core.access import personas_of
from kairo_core.limits import MESSAGE_CHARS
from kairo_core.models import Persona

View = Callable[..., HttpResponse]


def page(view: View) -> View:
    return never_cache(require_safe(login_required(view)))


@page
def new_chat(request: HttpRequest) -> HttpResponse:
    if not personas_of(request.user).exists():
        return render(request, "chat/no_persona.html")
    return _chat_page(request, shell.chosen_persona(_user(request), request.GET.get("persona")))


@page
def chat(request: HttpRequest, session: UUID) -> HttpResponse:
    if (found := _sessions(request).filter(uid=session).first()) is None:
        return render(request, "chat/not_found.html", status=404)
    shown = thread.newest(found, thread.last_turn(found))
    linked = found.messages.filter(uid=_uuid(request.GET.get("m"))).first() if "m" in request.GET else None
    if linked and all(bubble.said.message != linked for bubble in shown.bubbles):
        shown = thread.around(found, linked)
    is_lost = "m" in request.GET and linked is None
    return _chat_page(request, found.persona, session=found, thread=shown, linked=linked, is_lost=is_lost)


@page
def older(request: HttpRequest, message: UUID) -> HttpResponse:
    found = _message(request, message)
    return HttpResponse(thread.older(found.session, found).html())


@page
def newer(request: HttpRequest, message: UUID) -> HttpResponse:
    found = _message(request, message)
    return HttpResponse(thread.newer(found.session, found).html())


@page
def message_text(request: HttpRequest, message: UUID) -> HttpResponse:
    found = _message(request, message)
    return HttpResponse(words_of(found, found.session), content_type="text/plain; charset=utf-8")


@page
def sessions(request: HttpRequest, slug: str) -> HttpResponse:
    user, after = _user(request), None
    persona = shell.chosen_persona(user, slug)
    if "after" in request.GET:
        after = get_object_or_404(_sessions(request), uid=_uuid(request.GET["after"]))
    context = {"persona": persona, "listing": shell.listing(user, persona, after), "after": after}
    return render(request, "chat/sessions.html", context)


@page
def model(request: HttpRequest, slug: str) -> HttpResponse:
    return render(
        request, "chat/model.html", {"model": shell.model_of(shell.chosen_persona(_user(request), slug))}
    )


def _chat_page(request: HttpRequest, persona: Persona, **shown: Any) -> HttpResponse:
    context = shell.shell_context(_user(request), persona)
    context |= {"model": shell.model_of(persona), "most_chars": MESSAGE_CHARS, **shown}
    return render(request, "chat/page.html", context)


def _user(request: HttpRequest) -> User:
    return cast(User, request.user)


def _sessions(request: HttpRequest) -> Any:
    owned = Session.objects.filter(persona__in=personas_of(request.user))
    return owned.select_related("persona__settings__connection", "leaf")


def _message(request: HttpRequest, uid: UUID) -> Message:
    owned = Message.objects.filter(persona__in=personas_of(request.user))
    return get_object_or_404(owned.select_related("session__persona"), uid=uid)


def _uuid(text: str | None) -> UUID | None:
    try:
        return UUID(text or "")
    except ValueError:
        return None
