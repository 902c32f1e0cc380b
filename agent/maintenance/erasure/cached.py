"""Drops what recent turns left in the cache. None of it is needed for long, so it goes whatever its words."""

from datetime import timedelta

from django.utils import timezone

from agent.completions import repeats
from agent.models import Turn
from agent.prompts.branch import drop_branches
from agent.toolservers import approvals
from agent.turns import broadcast, lending
from kairo_core.batches import batched
from kairo_core.models import Persona

LONGEST_HELD = timedelta(
    seconds=max(lending.HANDED_BACK_SECONDS, approvals.PATIENCE_SECONDS, broadcast.SNAPSHOT_SECONDS)
)


def drop_cached(persona: Persona) -> None:
    """Call it once the persona's turns have ended. One whose process was killed has cleared nothing itself."""
    repeats.forget_all(persona)
    drop_branches()
    recent = Turn.objects.filter(persona=persona, ended_at__gte=timezone.now() - LONGEST_HELD)
    for turns in batched(recent.only("uid")):
        lending.drop_handed_back(turns)
        approvals.drop_arguments(turns)
        broadcast.drop_snapshots(turn.uid for turn in turns)
