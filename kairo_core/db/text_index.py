"""The text-index seam: which of a persona's rows hold which tokens, alike on SQLite and PostgreSQL.

Tokens are 32-bit hashes, so the index holds no words and no query is ever read as syntax. Two words may share
a hash: a caller that needs an exact match checks the text of the rows that it gets back.
"""

import json
import zlib
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from django.db import connection
from django.db.models.expressions import RawSQL
from numpy.typing import NDArray

Tokens = NDArray[np.uint32]
Ids = NDArray[np.int64]
Rows = Iterable[tuple[int, Tokens]]

LONGEST_GRAM = 3
MOST_QUERY_GRAMS = 24  # more would not narrow the candidates, only lengthen the intersection
_MIXER = 0x9E3779B97F4A7C15


def word_tokens(terms: Iterable[str]) -> Tokens:
    """One token for each term, in order."""
    return np.array([zlib.crc32(term.encode("utf-8", "replace")) for term in terms], dtype=np.uint32)


def gram_tokens(text: str) -> Tokens:
    """The distinct tokens of every run of one to three characters in the casefolded text."""
    codes = _code_points(text)
    return np.unique(np.concatenate([_grams(codes, size) for size in range(1, LONGEST_GRAM + 1)]))


def query_grams(text: str) -> Tokens:
    """Tokens that every text containing `text`, in any letter case, has among its `gram_tokens`."""
    codes = _code_points(text)
    return np.unique(_grams(codes, max(min(len(codes), LONGEST_GRAM), 1)))[:MOST_QUERY_GRAMS]


def _code_points(text: str) -> NDArray[np.uint64]:
    return np.frombuffer(text.casefold().encode("utf-32-le", "replace"), dtype="<u4").astype(np.uint64)


def _grams(codes: NDArray[np.uint64], size: int) -> Tokens:
    count = max(len(codes) - size + 1, 0)
    packed = np.zeros(count, dtype=np.uint64)
    for offset in range(size):
        packed = (packed << np.uint64(21)) | (codes[offset : offset + count] + np.uint64(1))
    packed *= np.uint64(_MIXER)
    packed ^= packed >> np.uint64(29)
    return ((packed * np.uint64(_MIXER)) >> np.uint64(32)).astype(np.uint32)


class TextIndex:
    """An inverted index in a table that a migration made. Row ids are the caller's, and unique across personas."""

    def __init__(self, table: str) -> None:
        self.table = table
        self._backends: dict[str, _Fts5 | _Gin] = {"sqlite": _Fts5(table), "postgresql": _Gin(table)}

    @property
    def _backend(self) -> "_Fts5 | _Gin":
        return self._backends[connection.vendor]

    def add(self, persona_id: int, rows: Rows) -> None:
        """Indexes new rows. Call it once for a row, in the transaction that stores the row."""
        self._backend.add(persona_id, _distinct(rows))

    def remove(self, persona_id: int, rows: Rows) -> None:
        """Unindexes rows. SQLite needs the very tokens that each was added with."""
        self._backend.remove(persona_id, _distinct(rows))

    def clear(self, persona_id: int) -> None:
        """Unindexes everything of one persona's."""
        self._backend.clear(persona_id)

    def postings(self, persona_id: int, tokens: Tokens) -> list[Ids]:
        """For each token, the ascending ids of the rows that hold it. One round trip."""
        if not len(tokens):
            return []
        lists = _run(*self._backend.postings(persona_id, tokens))
        return [np.sort(np.fromstring(ids or "", dtype=np.int64, sep=",")) for (ids,) in lists]

    def having_all(self, persona_id: int, tokens: Tokens) -> RawSQL:
        """A subquery, for `pk__in`, of the rows that hold every token. No tokens match no rows."""
        return RawSQL(*self._having_all(persona_id, tokens))

    def newest_having_all(
        self, persona_id: int, tokens: Tokens, *, limit: int, before: int = 2**63 - 1
    ) -> list[int]:
        """The highest ids under `before` of the rows that hold every token, highest first."""
        select, params = self._having_all(persona_id, tokens)
        key = self._backend.key
        rows = _run(f"{select} AND {key} < %s ORDER BY {key} DESC LIMIT %s", [*params, before, limit])
        return [row_id for (row_id,) in rows]

    def compact(self) -> None:
        """Merges removed tokens out of the index. PostgreSQL leaves that to its vacuum."""
        self._backend.compact()

    def _having_all(self, persona_id: int, tokens: Tokens) -> tuple[str, list[Any]]:
        if not len(tokens):
            return f"SELECT {self._backend.key} FROM {self.table} WHERE 0 = 1", []
        return self._backend.having_all(persona_id, tokens)


def _distinct(rows: Rows) -> list[tuple[int, Tokens]]:
    return [(row_id, np.unique(tokens)) for row_id, tokens in rows if len(tokens)]


def _run(sql: str, params: Sequence[Any] = ()) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        return list(cursor.fetchall()) if cursor.description else []


def _run_many(sql: str, rows: Sequence[Sequence[Any]]) -> None:
    if rows:
        with connection.cursor() as cursor:
            cursor.executemany(sql, rows)


class _Fts5:
    """A contentless FTS5 table. A term is `<persona>x<token>`, so each persona has its own posting lists."""

    key = "rowid"

    def __init__(self, table: str) -> None:
        self.table = table

    def add(self, persona_id: int, rows: list[tuple[int, Tokens]]) -> None:
        spelled = [(row_id, self._spell(persona_id, tokens)) for row_id, tokens in rows]
        _run_many(f"INSERT INTO {self.table} (rowid, tokens) VALUES (%s, %s)", spelled)

    def remove(self, persona_id: int, rows: list[tuple[int, Tokens]]) -> None:
        self._delete([(row_id, self._spell(persona_id, tokens)) for row_id, tokens in rows])

    def clear(self, persona_id: int) -> None:
        held = f"SELECT doc, group_concat(term, ' ') FROM {self.table}_terms WHERE term >= %s AND term <= %s"
        self._delete(_run(f"{held} GROUP BY doc", [f"{persona_id}x", f"{persona_id}y"]))

    def postings(self, persona_id: int, tokens: Tokens) -> tuple[str, list[Any]]:
        ids = f"SELECT group_concat(rowid) FROM {self.table} WHERE {self.table} MATCH wanted.value"
        wanted = json.dumps(self._spell(persona_id, tokens).split())
        return f"SELECT ({ids}) FROM json_each(%s) AS wanted ORDER BY wanted.key", [wanted]

    def having_all(self, persona_id: int, tokens: Tokens) -> tuple[str, list[Any]]:
        return f"SELECT rowid FROM {self.table} WHERE {self.table} MATCH %s", [
            self._spell(persona_id, tokens)
        ]

    def compact(self) -> None:
        # `optimize` skips an index of one segment, even one with deletions, so a throwaway row adds another.
        throwaway = [(0, word_tokens([""]))]
        self.add(0, throwaway)
        self.remove(0, throwaway)
        _run(f"INSERT INTO {self.table} ({self.table}) VALUES ('optimize')")

    def _delete(self, rows: Sequence[Sequence[Any]]) -> None:
        _run_many(f"INSERT INTO {self.table} ({self.table}, rowid, tokens) VALUES ('delete', %s, %s)", rows)

    @staticmethod
    def _spell(persona_id: int, tokens: Tokens) -> str:
        prefix = f"{persona_id}x"
        return prefix + tokens.astype(">u4").tobytes().hex(" ", 4).replace(" ", f" {prefix}")


class _Gin:
    """An `int[]` column under a GIN index. Tokens are salted, so each persona has its own posting lists."""

    key = "id"

    def __init__(self, table: str) -> None:
        self.table = table

    def add(self, persona_id: int, rows: list[tuple[int, Tokens]]) -> None:
        salted = [(row_id, persona_id, self._spell(persona_id, tokens)) for row_id, tokens in rows]
        _run_many(f"INSERT INTO {self.table} VALUES (%s, %s, %s::integer[])", salted)

    def remove(self, persona_id: int, rows: list[tuple[int, Tokens]]) -> None:
        ids = [row_id for row_id, _ in rows]
        _run(f"DELETE FROM {self.table} WHERE persona_id = %s AND id = ANY(%s::bigint[])", [persona_id, ids])

    def clear(self, persona_id: int) -> None:
        _run(f"DELETE FROM {self.table} WHERE persona_id = %s", [persona_id])

    def postings(self, persona_id: int, tokens: Tokens) -> tuple[str, list[Any]]:
        holds = "tokens @> ARRAY[token] AND persona_id = %s"
        ids = f"SELECT string_agg(id::text, ',') FROM {self.table} WHERE {holds}"
        wanted = "unnest(%s::integer[]) WITH ORDINALITY AS wanted (token, place)"
        return f"SELECT ({ids}) FROM {wanted} ORDER BY place", [persona_id, self._spell(persona_id, tokens)]

    def having_all(self, persona_id: int, tokens: Tokens) -> tuple[str, list[Any]]:
        select = f"SELECT id FROM {self.table} WHERE tokens @> %s::integer[] AND persona_id = %s"
        return select, [self._spell(persona_id, tokens), persona_id]

    def compact(self) -> None:
        _run(f"SELECT gin_clean_pending_list('{self.table}_tokens_idx')")

    @staticmethod
    def _spell(persona_id: int, tokens: Tokens) -> str:
        salted = tokens ^ np.uint32(persona_id * _MIXER % 2**32)
        return "{" + ",".join(map(str, salted.view(np.int32).tolist())) + "}"
