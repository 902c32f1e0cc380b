"""One recall, from the query to its hits."""

from datetime import UTC, datetime, tzinfo
from uuid import UUID

import numpy as np
from django.db import connection
from django.db.models import QuerySet
from django.utils import timezone

from kairo_core.limits import QUERY_CHARS, within
from kairo_core.models import Persona
from memory.embedding import EmbedderUnavailable, get_embedder
from memory.models import Memory
from memory.recall.candidates import pick
from memory.recall.catalogue import Catalogue, Mask, catalogue_of
from memory.recall.query import read_query
from memory.recall.relevance import relevant
from memory.recall.results import Exclusion, Hit, Recall, Shelf
from memory.recall.scorer import score
from memory.recall.signals import gather

# Written out because the ORM takes longer to compile this than the whole ranking takes to run.
_HITS = """
    SELECT p.id, m.uid, m.kind, substr(m.text || m.gloss, p.start + 1, p."end" - p.start),
           m.said_at, m.speaker, m.origin, m.external_id, m.thread
    FROM memory_passage p JOIN memory_memory m ON m.id = p.memory_id WHERE p.id IN ({})
"""


def rank(
    persona: Persona,
    query: str,
    *,
    limit: int = 10,
    now: datetime | None = None,
    zone: tzinfo = UTC,
    exclude: Exclusion | None = None,
    only: QuerySet[Memory] | None = None,
    shelf: Shelf = Shelf.MEMORIES,
) -> Recall:
    """The persona's best memories for `query`, best first. It writes nothing."""
    text = within(query, QUERY_CHARS, "A search query")
    try:
        embedder, degraded = get_embedder(), ""
    except EmbedderUnavailable as error:
        embedder, degraded = None, f"Recall ran on words alone. {error}"
    with catalogue_of(persona, embedder.name if embedder else "") as catalogue:
        allowed = _allowed(persona, catalogue, shelf, exclude, only)
        if limit < 1 or not text.strip() or not allowed.any():
            return Recall([], degraded)
        asked = read_query(text, catalogue.speakers, now or timezone.now(), zone)
        signals = gather(catalogue, asked, allowed, embedder)
        if embedder and signals.meaning is None:
            degraded = "Recall ran on words alone. The memories are still being embedded."
        candidates = pick(catalogue, asked, signals, limit)
        if not len(candidates.rows):
            return Recall([], degraded)
        scores = score(catalogue, asked, signals, candidates)
        passing = relevant(catalogue, asked, signals, candidates, scores, shelf)
        passage_ids = catalogue.passages["id"][candidates.passages]
    best = np.lexsort((-passage_ids, -scores))[:limit]
    return Recall(
        _hits({int(passage_ids[at]): (float(scores[at]), bool(passing[at])) for at in best}), degraded
    )


def _allowed(
    persona: Persona,
    catalogue: Catalogue,
    shelf: Shelf,
    exclude: Exclusion | None,
    only: QuerySet[Memory] | None,
) -> Mask:
    memories = catalogue.memories
    allowed = catalogue.on(shelf)
    if only is not None:
        allowed &= _among(catalogue, only.filter(persona_id=catalogue.persona_id))
    if exclude and exclude.thread and (thread := catalogue.threads.get(exclude.thread)):
        allowed &= (memories["thread"] != thread) | (memories["position"] < exclude.from_position)
    return allowed


def _among(catalogue: Catalogue, memories: QuerySet[Memory]) -> Mask:
    return np.isin(catalogue.memories["id"], list(memories.order_by().values_list("pk", flat=True)))


def _hits(ranked: dict[int, tuple[float, bool]]) -> list[Hit]:
    with connection.cursor() as cursor:
        cursor.execute(_HITS.format(", ".join(["%s"] * len(ranked))), list(ranked))
        found = {
            pk: Hit(
                UUID(str(uid)),
                kind,
                text,
                *ranked[pk],
                said_at if said_at.tzinfo else said_at.replace(tzinfo=UTC),
                speaker,
                origin,
                external_id or None,
                UUID(str(thread)) if thread else None,
            )
            for pk, uid, kind, text, said_at, speaker, origin, external_id, thread in cursor.fetchall()
        }
    return [found[pk] for pk in ranked if pk in found]  # one may have been erased meanwhile
