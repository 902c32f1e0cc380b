"""Whether beliefs have shifted enough to suggest a new epoch. Epochs are declared, so this only suggests."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import F, Q

from kairo_core.models import Persona
from memory.models import Epoch, Kind, Memory, current

LEAST_CHANGED = 3
LEAST_SHARE = 0.25
MOST_SHOWN = 20


@dataclass(frozen=True, slots=True)
class Shift:
    since: datetime
    changed: int
    held: int
    given_up: list[Memory]

    @property
    def suggests_a_boundary(self) -> bool:
        return self.changed >= max(LEAST_CHANGED, LEAST_SHARE * self.held)


def belief_shift(persona: Persona) -> Shift:
    """Since the last boundary. A forgotten belief counts, and is not shown."""
    last = Epoch.objects.filter(persona=persona).order_by("-number").first()
    since = (last.ended_at or last.started_at) if last else persona.created_at
    beliefs = Memory.objects.filter(persona=persona, kind=Kind.BELIEF, replaced=False)
    # One that was outdated when it was stored was never held.
    superseded = Q(superseded_at__gt=since) & ~Q(superseded_at=F("stored_at"))
    changed = beliefs.filter(superseded | Q(forgotten_at__gt=since))
    shown = changed.filter(forgotten_at=None).order_by("-superseded_at")[:MOST_SHOWN]
    return Shift(since, changed.count(), beliefs.filter(current()).count(), list(shown))
