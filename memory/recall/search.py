"""One recall, from the query to its hits."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime, tzinfo

import numpy as np
from django.db.models import QuerySet
from django.utils import timezone

from kairo_core.limits import QUERY_CHARS, within
from kairo_core.models import Persona
from kairo_core.text.words import terms
from memory.embedding import Embedder, EmbedderUnavailable, get_embedder
from memory.embedding.model import Vector
from memory.models import Memory
from memory.reading import Need
from memory.recall.candidates import Candidates, pick
from memory.recall.catalogue import Catalogue, Mask, catalogue_of
from memory.recall.hits import read_hits
from memory.recall.query import Query, read_query
from memory.recall.relevance import clearance, relevant
from memory.recall.results import Exclusion, Recall, Shelf
from memory.recall.scorer import score
from memory.recall.signals import gather

# A few words and no sentence: someone is looking for them.
_KEYWORDS = re.compile(r"(?:[\w-]+ ){0,3}[\w-]+")


@dataclass(frozen=True, slots=True)
class Ranking:
    candidates: Candidates
    scores: Vector
    clear: Vector  # see `relevance.clearance`
    need: Need


@dataclass(slots=True)
class Search:
    """Ranks one persona's allowed memories, for any number of queries."""

    catalogue: Catalogue
    allowed: Mask
    shelf: Shelf
    embedder: Embedder | None
    degraded: str

    def read(self, text: str, now: datetime | None, zone: tzinfo, *, is_asked_for: bool = False) -> Query:
        query = read_query(text, self.catalogue.speakers, now or timezone.now(), zone, self.embedder)
        return replace(query, need=query.need.of_the_past()) if is_asked_for else query

    def rank(self, query: Query, limit: int) -> Ranking | None:
        signals = gather(self.catalogue, query, self.allowed, self.embedder)
        if self.embedder and signals.meaning is None:
            self.degraded = "Recall ran on words alone. The memories are still being embedded."
        candidates = pick(self.catalogue, query, signals, limit)
        if not len(candidates.rows):
            return None
        scores = score(self.catalogue, query, signals, candidates)
        return Ranking(candidates, scores, *clearance(self.catalogue, query, signals, candidates, self.shelf))


@contextmanager
def searching(
    persona: Persona, shelf: Shelf, exclude: Exclusion | None, only: QuerySet[Memory] | None = None
) -> Iterator[Search]:
    try:
        embedder, degraded = get_embedder(), ""
    except EmbedderUnavailable as error:
        embedder, degraded = None, f"Recall ran on words alone. {error}"
    with catalogue_of(persona, embedder.name if embedder else "") as catalogue:
        allowed = catalogue.on(shelf) & _not_excluded(catalogue, exclude or Exclusion())
        if only is not None:
            allowed &= _among(catalogue, only.filter(persona_id=catalogue.persona_id))
        yield Search(catalogue, allowed, shelf, embedder, degraded)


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
    with searching(persona, shelf, exclude, only) as search:
        if limit < 1 or not text.strip() or not search.allowed.any():
            return Recall([], search.degraded)
        is_search = shelf is not Shelf.DOCUMENTS and bool(_KEYWORDS.fullmatch(text.strip()) and terms(text))
        if not (ranking := search.rank(search.read(text, now, zone, is_asked_for=is_search), limit)):
            return Recall([], search.degraded)
        passages = search.catalogue.passages["id"][ranking.candidates.passages]

    passing = relevant(ranking.clear, ranking.scores)
    best = {int(passages[at]): at for at in np.lexsort((-passages, -ranking.scores))[:limit]}
    found = read_hits(best)
    hits = [
        replace(found[pk], score=float(ranking.scores[at]), relevant=bool(passing[at]))
        for pk, at in best.items()
        if pk in found
    ]
    return Recall(hits, search.degraded)


def _not_excluded(catalogue: Catalogue, exclude: Exclusion) -> Mask:
    memories = catalogue.memories
    allowed = catalogue.in_sight(exclude.sight)
    if exclude.thread and (thread := catalogue.threads.get(exclude.thread)):
        allowed &= (memories["thread"] != thread) | (memories["position"] < exclude.from_position)
    if exclude.outside:
        allowed &= (exclude.outside[0] <= memories["time"]) & (memories["time"] < exclude.outside[1])
    return allowed


def _among(catalogue: Catalogue, memories: QuerySet[Memory]) -> Mask:
    return np.isin(catalogue.memories["id"], list(memories.order_by().values_list("pk", flat=True)))
