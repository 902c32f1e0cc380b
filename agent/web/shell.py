"""What surrounds every signed-in page: the persona, its sessions and its model."""

from dataclasses import dataclass
from datetime import date
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Q
from django.http import Http404
from django.utils import timezone

from agent.accounts.models import zone_of
from agent.calls.binding import model_status
from agent.embedded.state import Status
from agent.models import Session
from kairo_core.access import personas_of
from kairo_core.limits import clean
from kairo_core.models import Persona

PAGE_SESSIONS = 40


@dataclass(frozen=True, slots=True)
class Listing:
    """Sessions, each with the heading that goes above it, if it is the first of its day."""

    rows: list[tuple[str, Session]]
    has_more: bool


def shell_context(user: User, persona: Persona) -> dict[str, Any]:
    """What templates/shell.html needs."""
    return {
        "persona": persona,
        "personas": personas_of(user).order_by("name"),
        "listing": listing(user, persona),
    }


def chosen_persona(user: User, slug: str | None) -> Persona:
    """The one that is named, or else the one that was last talked to."""
    personas = personas_of(user).select_related("settings__connection").order_by("pk")
    if slug is None:
        sessions = Session.objects.filter(persona__owner=user).order_by("-updated_at")
        slug = sessions.values_list("persona__slug", flat=True).first()
    if persona := (personas.filter(slug=clean(slug)) if slug else personas).first():
        return persona
    raise Http404


def model_of(persona: Persona) -> Status:
    return model_status(persona.settings.connection)


def listing(user: User, persona: Persona, after: Session | None = None) -> Listing:
    sessions = (
        Session.objects.filter(persona=persona).select_related("persona").order_by("-updated_at", "-pk")
    )
    if after:
        sessions = sessions.filter(
            Q(updated_at__lt=after.updated_at) | Q(updated_at=after.updated_at, pk__lt=after.pk)
        )
    found, zone = list(sessions[: PAGE_SESSIONS + 1]), zone_of(user)
    today = timezone.localdate(timezone=zone)

    def heading(session: Session | None) -> str:
        return day_heading(timezone.localdate(session.updated_at, zone), today) if session else ""

    rows = [
        (heading(session) if heading(session) != heading(above) else "", session)
        for above, session in zip([after, *found], found[:PAGE_SESSIONS], strict=False)
    ]
    return Listing(rows, len(found) > PAGE_SESSIONS)


def day_heading(day: date, today: date) -> str:
    age = (today - day).days
    if age <= 1:
        return "Yesterday" if age == 1 else "Today"
    if age < 7:
        return f"{day:%A}"
    return f"{day.day} {day:%B}" if day.year == today.year else f"{day.day} {day:%B %Y}"
