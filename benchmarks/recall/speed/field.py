"""Starts the contenders, on stores that are kept in the cache from one run to the next."""

import random
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import psycopg
from psycopg.sql import SQL, Identifier

from benchmarks.peers.mem0 import launch
from benchmarks.peers.process import CACHE, CHECKOUT, Contender, running
from benchmarks.recall.locomo import read_locomo
from benchmarks.recall.speed.corpus import batches
from memory.embedding import get_embedder

USER = "speed"
# A store is built again when the migrations of one of its apps change.
APPS = {"Recall": ("kairo_core", "memory"), "Archive": ("kairo_core", "archive"), "Bare": ()}


class Field:
    def __init__(self, locomo: Path, queries: int, cluster: dict[str, str] | None, beside: Path) -> None:
        conversations, embedder = read_locomo(locomo), get_embedder(await_download=True)
        questions = sorted({question.text for each in conversations for question in each.questions})
        self.queries = random.Random(0).sample(questions, min(queries, len(questions)))
        self.cluster, self.beside = cluster, beside
        self.folder = CACHE / "speed" / _digest(embedder.name.encode() + locomo.read_bytes())
        self.pool = self.folder / "pool.npz"
        if not self.pool.exists():
            texts = [said.text for each in conversations for said in each.utterances]
            print(f"Embedding {len(texts):,} messages", file=sys.stderr)
            vectors = [embedder.embed(text) for text in texts]
            self.folder.mkdir(parents=True, exist_ok=True)
            np.savez(self.pool, texts=texts, vectors=vectors)

    @contextmanager
    def store(
        self, kind: str, size: int, *, on_postgres: bool = False, checkout: Path = CHECKOUT
    ) -> Iterator[Contender]:
        """One of `stores`, in a process that has not yet searched it."""
        migrations = sorted(path for app in APPS[kind] for path in checkout.glob(f"{app}/migrations/0*.py"))
        lines = [line for path in migrations for line in path.read_bytes().splitlines() if line[:1] != b"#"]
        name = f"{kind.lower()}_{size}_{_digest(b''.join(lines) + self.folder.name.encode())}"
        url, is_new = self._database(f"kairo_speed_{name}") if on_postgres else ("", False)
        home = self.folder / (f"{name}_postgres" if on_postgres else name)
        arguments = {
            "kind": kind,
            "home": str(home),
            "pool": str(self.pool),
            "size": size,
            "database_url": url,
        }
        start = partial(
            running, "benchmarks.recall.speed.driver", env=self.cluster, checkout=checkout, **arguments
        )
        if is_new or not (home / "built").exists():
            print(f"Building {home}", file=sys.stderr)
            (home / "built").unlink(missing_ok=True)
            with start() as builder:
                builder.call("build")
            (home / "built").touch()
        with start() as contender:
            contender.call("open")
            yield contender

    @contextmanager
    def mem0(self, size: int) -> Iterator[Contender]:
        with launch.mem0(self.folder / f"mem0_{size}") as peer:
            if peer.call("count").value != size:
                print(f"Loading {size:,} messages into mem0", file=sys.stderr)
                for batch in batches(self.pool, size):
                    rows = [(each.text, each.vector.tolist(), str(each.number)) for each in batch]
                    texts, vectors, labels = zip(*rows, strict=True)
                    peer.call("load", user=USER, texts=texts, vectors=vectors, labels=labels)
            if not peer.call("keyword_hits", user=USER, query=self.queries[0]).value:
                raise SystemExit("mem0's keyword search found nothing, so the comparison would be unfair.")
            yield peer

    def _database(self, name: str) -> tuple[str, bool]:
        """The address of a database on the cluster's server, and whether it had to be made."""
        assert self.cluster
        server = self.cluster["DATABASE_URL"]
        with psycopg.connect(server, autocommit=True) as admin:
            is_new = not admin.execute("SELECT 1 FROM pg_database WHERE datname = %s", [name]).fetchone()
            if is_new:
                admin.execute(SQL("CREATE DATABASE {}").format(Identifier(name)))
        return urlsplit(server)._replace(path=f"/{name}").geturl(), is_new


def _digest(data: bytes) -> str:
    return f"{zlib.crc32(data):08x}"
