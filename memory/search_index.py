"""Keeps passages, the word index and every process's catalogue in step with the memories.

A write opens a transaction, calls `next_version` first, changes its memories, and reports them here.
"""

from collections.abc import Iterable

from django.db import connection
from django.db.models import Q, QuerySet

from kairo_core.db.statements import insert
from kairo_core.db.text_index import word_tokens
from kairo_core.models import Persona
from kairo_core.text.words import terms
from memory.models import WORDS, Memory, Passage, Stack
from memory.passages import split, traits

# Written out, since the ORM has no `RETURNING` for an update.
_NEXT_VERSION = "UPDATE memory_stack SET version = version + 1 WHERE persona_id = %s RETURNING version"


def next_version(persona_id: int) -> int:
    """Locks the persona's stack until the transaction ends, and returns the version of this write."""
    with connection.cursor() as cursor:
        cursor.execute(_NEXT_VERSION, [persona_id])
        if found := cursor.fetchall():
            return int(found[0][0])
    Stack.objects.bulk_create([Stack(persona_id=persona_id)], ignore_conflicts=True)
    return next_version(persona_id)


def index(persona_id: int, memories: Iterable[Memory], version: int) -> None:
    """Makes saved memories findable by their words at once, and queues them for embedding."""
    passages, tokens = [], []
    for memory in memories:
        for start, end in split(whole := memory.full_text):
            text = whole[start:end]
            tokens.append(word_tokens(terms(text)))
            passages.append(
                Passage(
                    persona_id=persona_id,
                    memory_id=memory.pk,
                    start=start,
                    end=end,
                    length=len(tokens[-1]),
                    traits=traits(text),
                    version=version,
                )
            )
    insert(passages)
    WORDS.add(persona_id, zip((passage.pk for passage in passages), tokens, strict=True))


def unindex(persona_id: int, memories: QuerySet[Memory], version: int) -> None:
    """Deletes the passages, words and vectors of memories. Call it before their text changes or they go."""
    passages = Passage.objects.filter(persona_id=persona_id, memory__in=memories)
    texts = {pk: text + gloss for pk, text, gloss in memories.values_list("pk", "text", "gloss")}
    spans = passages.values_list("pk", "memory_id", "start", "end")
    WORDS.remove(persona_id, [(pk, word_tokens(terms(texts[of][start:end]))) for pk, of, start, end in spans])
    passages.delete()
    Stack.objects.filter(persona_id=persona_id).update(pruned=version)


def announce(memories: QuerySet[Memory], version: int) -> None:
    """Tells recall that memories were forgotten, recovered, superseded or replaced."""
    Passage.objects.filter(memory__in=memories).update(version=version)


def with_words(persona_id: int, words: str) -> Q:
    """The memories that have all of the words in one passage, forgotten ones included."""
    holding = WORDS.having_all(persona_id, word_tokens(terms(words)))
    return Q(pk__in=Passage.objects.filter(pk__in=holding).values("memory"))


def drop_words(instance: Persona, **_signal: object) -> None:
    """The word index has no foreign key that a persona's deletion could follow."""
    WORDS.clear(instance.pk)
