"""The internal work that an adopted direction may start. All of it begins from the committed frame."""

from collections.abc import Iterable

from django.utils import timezone

from agent.models import Job
from agent.services.jobs.allowance import DAY
from agent.services.jobs.kinds import REFLECT
from agent.services.jobs.queue import queue_job
from agent.services.will.rules import Direction, adopted_in
from agent.sessions.scope import (
    fields_in_sight,
)
from frames.rules.overlay import Difference
from frames.store.committed import frame_at
from kairo_core.models import Persona
from memory.sight import GENERAL

MOST_PER_ADOPTION = 3
MOST_PER_DAY = 3


def adopted_directions(persona: Persona) -> list[Direction]:
    """Without those of a private workspace, since a reflection is general."""
    fields = frame_at(persona).fields
    return adopted_in(fields) and adopted_in(fields_in_sight(persona, fields, GENERAL))


def follow_up(persona: Persona, changes: Iterable[Difference]) -> None:
    """Each adoption that a commit made gets its first reflection. Doing this twice queues no more."""
    for _ in adopted_in({change.address: change.after for change in changes if change.after}):
        queue_reflection(persona, most=1)


def queue_reflection(persona: Persona, most: int = MOST_PER_ADOPTION) -> Job | None:
    """Queues one on the adopted direction that has had the fewest, if the bounds allow any."""
    if not (adopted := adopted_directions(persona)):
        return None
    jobs = Job.objects.filter(persona=persona, kind=REFLECT)
    today = set(jobs.filter(created_at__gt=timezone.now() - DAY).values_list("key", flat=True))
    if len(today) >= MOST_PER_DAY:
        return None
    allowed = {direction.field.origin: _keys(direction) for direction in adopted}
    used = set(
        jobs.filter(key__in=[key for keys in allowed.values() for key in keys]).values_list("key", flat=True)
    )
    for place in range(most):
        for adoption, keys in allowed.items():
            if keys[place] not in used and today.isdisjoint(keys):
                return queue_job(persona, REFLECT, key=keys[place], arguments={"adoption": adoption})
    return None


def _keys(direction: Direction) -> list[str]:
    """A job's key is unique, so no race can give an adoption more. It is a revision, as jobs hold no words."""
    return [f"{direction.field.origin}/{number}" for number in range(1, MOST_PER_ADOPTION + 1)]
