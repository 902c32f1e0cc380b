"""Lists sessions, and reads entries in order."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from django.db.models import Count, Max, Min, Q, QuerySet

from archive.models import Entry
from kairo_core.models import Persona

NEWEST_FIRST = ("-at", "-pk")


@dataclass(frozen=True, slots=True)
class Scope:
    """Part of an archive. `since` is included and `until` is not."""

    session: UUID | None = None
    since: datetime | None = None
    until: datetime | None = None

    @property
    def condition(self) -> Q:
        wanted = {"session": self.session, "at__gte": self.since, "at__lt": self.until}
        return Q(**{lookup: value for lookup, value in wanted.items() if value})

    def holds(self, entry: Entry) -> bool:
        in_time = (not self.since or self.since <= entry.at) and (not self.until or entry.at < self.until)
        return in_time and self.session in (None, entry.session)


EVERYTHING = Scope()


class Summary(NamedTuple):
    session: UUID
    messages: int
    first_at: datetime
    last_at: datetime


def sessions(persona: Persona) -> list[Summary]:
    """The most recently active first."""
    grouped = Entry.objects.kept().filter(persona=persona).values("session")
    rows = grouped.annotate(messages=Count("pk"), first_at=Min("at"), last_at=Max("at"))
    return [Summary(**row) for row in rows.order_by("-last_at", "session")]


def replay(persona: Persona, scope: Scope, after: Entry | None = None) -> QuerySet[Entry]:
    """In the order in which they were said."""
    later = Q(position__gt=after.position) | Q(position=after.position, pk__gt=after.pk) if after else Q()
    return Entry.objects.readable().filter(scope.condition, later, persona=persona).order_by("position", "pk")


def newest(persona: Persona, scope: Scope, after: Entry | None = None) -> QuerySet[Entry]:
    entries = Entry.objects.readable().filter(scope.condition, older_than(after), persona=persona)
    return entries.order_by(*NEWEST_FIRST)


def older_than(entry: Entry | None) -> Q:
    """Imported entries often share one time, so the key settles ties."""
    return Q(at__lte=entry.at) & (Q(at__lt=entry.at) | Q(pk__lt=entry.pk)) if entry else Q()
