"""Stores conversations in Kairo, and turns their questions into examples with its own feature code."""

from dataclasses import dataclass
from datetime import UTC, timedelta

import numpy as np
from django.contrib.auth import get_user_model
from django.utils import timezone

from benchmarks.recall.locomo import Conversation
from kairo_core.models import Persona
from memory.capture import capture
from memory.embedding import Embedder, embed_pending
from memory.embedding.model import Vector
from memory.models import ASSISTANT, Memory, Passage
from memory.recall.candidates import pick
from memory.recall.catalogue import NO_THREAD, Catalogue, Mask
from memory.recall.features import as_matrix, describe
from memory.recall.query import read_query
from memory.recall.signals import gather


@dataclass(frozen=True)
class Example:
    names: list[str]
    matrix: Vector  # a row for each candidate
    is_evidence: Mask
    evidence: int  # how much there is, among the candidates or not


def store(slug: str, conversation: Conversation, *, whole: bool = False) -> Persona:
    """Unless `whole`, only the first passage of an assistant's answer is embedded, in a quarter of the time."""
    owner, _ = get_user_model().objects.get_or_create(username="benchmark")
    persona, _ = Persona.objects.get_or_create(owner=owner, slug=slug, name=slug)
    capture(persona, conversation.utterances)
    if not whole:
        later = Passage.objects.filter(persona=persona, start__gt=0, memory__speaker=ASSISTANT)
        later.update(leased_until=timezone.now() + timedelta(days=365))
    while embed_pending(persona):
        pass
    return persona


def examples(
    persona: Persona, conversation: Conversation, embedder: Embedder | None, *, loose: float = 0
) -> list[Example]:
    """With `loose`, that share of messages is taken out of its thread, and so stands alone as a note does."""
    catalogue = Catalogue(persona.pk)
    catalogue.refresh(embedder.name if embedder else "")
    memories = catalogue.memories
    cut = np.random.default_rng(0).random(len(memories)) < loose
    memories["thread"][cut] = NO_THREAD
    catalogue.link(set(catalogue.threads.values()))
    labels = dict(Memory.objects.filter(persona=persona).values_list("pk", "external_id"))
    found = []
    for question in conversation.questions:
        query = read_query(question.text, catalogue.speakers, timezone.now(), UTC, embedder)
        signals = gather(catalogue, query, memories["live"], embedder)
        candidates = pick(catalogue, query, signals, limit=10)
        if not len(candidates.rows):
            continue
        columns = describe(catalogue, query, signals, candidates)
        is_evidence = np.array([labels[pk] in question.evidence for pk in memories["id"][candidates.rows]])
        matrix = as_matrix(columns, list(columns), len(is_evidence))
        found.append(Example(list(columns), matrix, is_evidence, len(question.evidence)))
    return found
