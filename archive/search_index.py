"""Keeps the text index in step with the entries. An entry's row holds its grams and its stemmed words."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import numpy as np

from archive.models import Entry
from kairo_core.db.batches import batched
from kairo_core.db.text_index import Rows, TextIndex, gram_tokens, word_tokens
from kairo_core.models import Persona, Text
from kairo_core.text.words import terms

INDEX = TextIndex("archive_tokens")


def index(persona: Persona, entries: Iterable[Entry]) -> None:
    INDEX.add(persona.pk, _rows((entry.pk, entry.text.body) for entry in entries))


def unindex(persona: Persona, keys: list[int]) -> None:
    """Call it before the entries or their texts change, in the same transaction."""
    INDEX.remove(persona.pk, _stored(keys))


@contextmanager
def reindexing(persona: Persona, texts: Iterable[Text]) -> Iterator[None]:
    """Goes around a rewrite of `texts`, inside its transaction.

    On SQLite the old tokens stay in the file until `INDEX.compact()`.
    """
    entries = Entry.objects.filter(persona=persona)
    keys = [
        key for some in batched(texts) for key in entries.filter(text__in=some).values_list("pk", flat=True)
    ]
    for some in batched(keys):
        unindex(persona, some)
    yield
    for some in batched(keys):
        INDEX.add(persona.pk, _stored(some))


def drop_tokens(instance: Persona, **_signal: object) -> None:
    """The index has no foreign key that a persona's deletion could follow."""
    INDEX.clear(instance.pk)


def _stored(keys: list[int]) -> Rows:
    return _rows(Entry.objects.filter(pk__in=keys).values_list("pk", "text__body"))


def _rows(bodies: Iterable[tuple[int, str]]) -> Rows:
    return [(key, np.concatenate((gram_tokens(body), word_tokens(set(terms(body)))))) for key, body in bodies]
