"""Reads the journal."""

from django.db.models import QuerySet

from frames.rules import channels
from frames.rules.channels import View
from kairo_core.dates.zones import zone_of
from kairo_core.models import Persona
from memory.models import Kind, Memory, current
from memory.recall import Exclusion, Shelf, rank
from memory.sight import WHOLE, Sight


def entries_of(persona: Persona, sight: Sight = WHOLE) -> QuerySet[Memory]:
    """Newest first."""
    return Memory.objects.filter(current(), sight.condition, persona=persona, kind=Kind.JOURNAL).order_by(
        "-said_at", "-pk"
    )


def pull(persona: Persona, query: str, limit: int, view: View, sight: Sight = WHOLE) -> list[Memory]:
    """The entries that match best, as attention and goals order them. With no query, the newest."""
    if not query.strip():
        return list(entries_of(persona, sight)[:limit])
    hits = rank(
        persona,
        query,
        limit=2 * limit,
        zone=zone_of(persona.owner),
        shelf=Shelf.JOURNAL,
        exclude=Exclusion(sight=sight),
    ).hits
    ranked = channels.rank_memories(view, hits, lambda hit: hit.text, lambda hit: hit.score)[:limit]
    entries = entries_of(persona).in_bulk([hit.id for hit in ranked], field_name="uid")
    return [entries[hit.id] for hit in ranked if hit.id in entries]
