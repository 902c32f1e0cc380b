"""Recall for a caller who may be an outside entity."""

from dataclasses import replace

from kairo_core.dates.zones import zone_of
from kairo_core.models import Persona
from memory.privacy import visible_to
from memory.recall.results import Exclusion, Recall
from memory.recall.search import rank
from memory.sight import WHOLE, Sight


def recall_for(persona: Persona, entity: str, query: str, limit: int, sight: Sight = WHOLE) -> Recall:
    """An entity gets only what is granted to it, and no pointer into the archive."""
    zone = zone_of(persona.owner)
    if not entity:
        return rank(persona, query, limit=limit, zone=zone, exclude=Exclusion(sight=sight))
    recall = rank(persona, query, limit=limit, zone=zone, only=visible_to(persona, entity))
    return replace(
        recall, hits=[replace(hit, origin="", external_id=None, thread=None) for hit in recall.hits]
    )
