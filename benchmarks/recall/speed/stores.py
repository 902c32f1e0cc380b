"""What is timed. Each has a process and a database of its own, and `build` fills it once."""

import sqlite3
import uuid
from itertools import islice
from pathlib import Path

import numpy as np
from django.contrib.auth import get_user_model
from django.core.management import call_command
from django.db import connection

from archive import literal
from archive.actions import record
from archive.models import Entry
from benchmarks.briefing.briefed import briefing_for
from benchmarks.recall.speed.corpus import Message, batches
from kairo_core.ledger.book import ledger
from kairo_core.models import Persona, Text
from kairo_core.text.words import content_words
from memory.capture import Utterance, capture
from memory.embedding import backlog, get_embedder
from memory.models import Passage
from memory.recall import rank

TOP = 10
BARE_TOP = 200  # a ranker needs a pool to choose from
PAGE = 50
SERIALS = 50


class Kairo:
    def __init__(self, home: str, pool: str, size: int) -> None:
        self.pool, self.size = pool, size

    def build(self) -> None:
        call_command("migrate", verbosity=0, skip_checks=True)
        owner, _ = get_user_model().objects.get_or_create(username="benchmark")
        self.persona, _ = Persona.objects.get_or_create(owner=owner, slug="speed", name="Speed")
        for batch in batches(self.pool, self.size):
            self.add(batch)
        if connection.vendor == "postgresql":
            connection.cursor().execute("VACUUM ANALYZE")  # as autovacuum soon would

    def open(self) -> None:
        self.persona = Persona.objects.get(slug="speed")

    def add(self, batch: list[Message]) -> None:
        raise NotImplementedError


class Recall(Kairo):
    def open(self) -> None:
        super().open()
        get_embedder(await_download=True)

    def add(self, batch: list[Message]) -> None:
        said = [Utterance(str(m.number), m.session, m.number, m.speaker, m.text, m.at) for m in batch]
        capture(self.persona, said)
        waiting = Passage.objects.filter(embedder="").values_list("pk", "memory__position")
        vectors = {pk: batch[number - batch[0].number].vector for pk, number in waiting}
        backlog._store(self.persona.pk, get_embedder(await_download=True).name, vectors)

    def ask(self, query: str) -> int:
        recall = rank(self.persona, query, limit=TOP)
        if recall.degraded:
            raise RuntimeError(recall.degraded)
        return len(recall.hits)

    def brief(self, query: str) -> int:
        """It may rightly be empty."""
        return 1 + len(briefing_for(self.persona, query)(None))


class Archive(Kairo):
    def add(self, batch: list[Message]) -> None:
        planted = {self.size * at // SERIALS: f" The serial is {serial(at)}." for at in range(SERIALS)}
        with ledger(self.persona) as book:
            texts = book.store([m.text + planted.get(m.number, "") for m in batch])
            record(book, [_entry(*each) for each in zip(batch, texts, strict=True)])

    def ask(self, query: str) -> int:
        return len(list(islice(literal.find(self.persona, query), PAGE)))


def _entry(m: Message, text: Text) -> Entry:
    key = uuid.UUID(int=m.number)
    return Entry(session=m.session, message=key, position=m.number, role=m.speaker, at=m.at, text=text)


def serial(number: int) -> str:
    return f"ZX-{48213 + 997 * number}-Q{number % 9}"


class Bare:
    """The three steps that any hybrid search takes, with nothing around them."""

    def __init__(self, home: str, pool: str, size: int) -> None:
        self.pool, self.size = pool, size
        self.database, self.saved = sqlite3.connect(Path(home, "bare.sqlite3")), Path(home, "vectors.npy")

    def build(self) -> None:
        messages = [message for batch in batches(self.pool, self.size) for message in batch]
        np.save(self.saved, np.array([message.vector for message in messages], dtype=np.float32))
        with self.database:
            self.database.execute("DROP TABLE IF EXISTS said")
            self.database.execute("CREATE VIRTUAL TABLE said USING fts5(text, tokenize=porter)")
            self.database.executemany("INSERT INTO said VALUES (?)", [(m.text,) for m in messages])
            self.database.execute("INSERT INTO said (said) VALUES ('optimize')")

    def open(self) -> None:
        self.matrix, self.embedder = np.load(self.saved), get_embedder(await_download=True)

    def embed(self, query: str) -> int:
        self.vector = self.embedder.embed(query)
        return len(self.vector)

    def scan(self, query: str) -> int:
        """With the vector from the last `embed`."""
        return len(np.argpartition(self.matrix @ self.vector, -BARE_TOP)[-BARE_TOP:])

    def match(self, query: str) -> int:
        words = " OR ".join(f'"{word}"' for word in content_words(query))
        found = self.database.execute("SELECT rowid FROM said(?) ORDER BY rank LIMIT ?", (words, BARE_TOP))
        return len(found.fetchall())
