"""The profile as it stands, and which of its entries bear on a text."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery

from kairo_core.db.statements import prepared
from kairo_core.erasure.folded_text import ERASED
from kairo_core.models import Persona
from kairo_core.text.words import terms
from memory.currency import Currency, Line
from memory.embedding.loader import embedder_name, loaded_embedder
from memory.embedding.model import Vector
from memory.models import Kind, Lasting, Memory, Passage, current

# Closeness is the cosine, scaled to 0 for unrelated texts, plus the root of the share of an entry's telling words.
# A word that more entries than this have, such as "always", says nothing of any one of them.
TELLING = 3
BEARS = 0.15
# A change marks the earlier entry that is closest to it, and any that is nearly as close.
CHANGES, NEARLY = 0.45, 0.8


@dataclass(frozen=True, eq=False)
class Entry:
    memory: Memory
    # The memory's words, with any that came later and overtook them.
    text: str
    vector: Vector | None
    # The message that it came from, if that says nothing more.
    whole: str | None

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(terms(self.memory.text))


def in_profile(persona: Persona | int) -> QuerySet[Memory]:
    return Memory.objects.filter(current(), persona=persona, lasting__gt="")


def entries_of(persona: Persona, currency: Currency) -> list[Entry]:
    """Oldest first."""
    memories = sorted(_stored(persona.pk, embedder_name()), key=lambda each: (each.last_said_at, each.pk))
    entries = [
        Entry(memory, text, None if memory.vector is None else memory.vector.astype("f4"), memory.whole)
        for memory in memories
        if ERASED not in memory.text and (text := currency.shown(Line.of(memory, memory.text)))
    ]
    for place, change in enumerate(entries):
        if change.memory.lasting == Lasting.CHANGE:
            _mark(entries, place)
    return entries


def bearing_on(text: str, vector: Vector | None, entries: Sequence[Entry]) -> list[Entry]:
    """Closest first."""
    closeness = dict(zip(entries, _closeness(text, vector, entries), strict=True))
    return sorted((each for each in entries if closeness[each] >= BEARS), key=lambda each: -closeness[each])


@prepared
def _stored(persona: int, embedder: str) -> QuerySet[Any]:
    vectors = Passage.objects.filter(memory=OuterRef("pk"), embedder=embedder).values("vector")
    said = Memory.objects.filter(persona=OuterRef("persona"), kind=Kind.RAW, said_at=OuterRef("said_at"))
    whole = said.filter(text=OuterRef("text")).values("origin")
    return in_profile(persona).annotate(vector=Subquery(vectors[:1]), whole=Subquery(whole[:1]))


def _mark(entries: list[Entry], place: int) -> None:
    """Likeness replaces nothing. It puts the later words beside the earlier, for the reader to judge."""
    change = entries[place]
    closeness = list(_closeness(change.memory.text, change.vector, entries[:place]))
    least = max(CHANGES, NEARLY * max(closeness, default=0))
    for at, close in enumerate(closeness):
        if close >= least and "[Later: " not in entries[at].text:
            entries[at] = replace(entries[at], text=f"{entries[at].text} [Later: {change.memory.text}]")


def _closeness(text: str, vector: Vector | None, entries: Sequence[Entry]) -> Iterator[float]:
    words, counts = set(terms(text)), Counter(term for entry in entries for term in entry.terms)
    embedder = loaded_embedder()
    for entry in entries:
        telling = {term for term in entry.terms if counts[term] <= TELLING}
        close = (len(telling & words) / len(telling)) ** 0.5 if telling else 0.0
        if embedder and vector is not None and entry.vector is not None:
            close += (float(vector @ entry.vector) - embedder.unrelated) / (1 - embedder.unrelated)
        yield close
