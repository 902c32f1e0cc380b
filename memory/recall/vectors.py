"""The vector seam: a query's exact cosine with each of a persona's passages, NaN where one has no vector."""

from collections.abc import Callable

import numpy as np
from django.db import connection
from numpy.typing import NDArray

from memory.embedding.model import Vector

Locate = Callable[[NDArray[np.int64]], NDArray[np.intp]]

GROWTH = 1.25
CHUNK = 5_000


class CachedVectors:
    """SQLite has no vector type, so the blobs are kept as one matrix, a row for each passage."""

    def __init__(self, persona_id: int, embedder: str) -> None:
        self.persona_id, self.embedder = persona_id, embedder
        self._matrix = np.empty((0, 0), dtype=np.float32)

    @property
    def nbytes(self) -> int:
        return self._matrix.nbytes

    def refresh(self, since: int, size: int, locate: Locate) -> None:
        if not self.embedder:
            return
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT id, vector FROM memory_passage INDEXED BY passage_by_version"
                " WHERE persona_id = %s AND version > %s AND embedder = %s",
                [self.persona_id, since, self.embedder],
            )
            while chunk := cursor.fetchmany(CHUNK):
                ids, blobs = zip(*chunk, strict=True)
                vectors = np.frombuffer(b"".join(blobs), dtype="<f2").reshape(len(ids), -1)
                self._reserve(size, vectors.shape[1])
                self._matrix[locate(np.array(ids))] = vectors

    def _reserve(self, size: int, dimensions: int) -> None:
        if size > len(self._matrix):
            grown = np.full((int(size * GROWTH), dimensions), np.nan, dtype=np.float32)
            grown[: len(self._matrix)] = self._matrix.reshape(-1, dimensions)
            self._matrix = grown

    def cosines(self, query: Vector, size: int, locate: Locate) -> Vector:
        found = np.full(size, np.nan, dtype=np.float32)
        if held := min(size, len(self._matrix)):
            found[:held] = self._matrix[:held] @ query
        return found

    def among(self, rows: NDArray[np.intp], ids: NDArray[np.int64]) -> Vector:
        """The cosine of each two of some passages, which are given both by row and by id."""
        vectors = np.full((len(rows), max(self._matrix.shape[1], 1)), np.nan, dtype=np.float32)
        if (held := rows < len(self._matrix)).any():
            vectors[held] = self._matrix[rows[held]]
        return vectors @ vectors.T


class ScannedVectors:
    """pgvector scans the persona's rows. An approximate index would lose rows to the filter on persona."""

    nbytes = 0

    def __init__(self, persona_id: int, embedder: str) -> None:
        self.persona_id, self.embedder = persona_id, embedder

    def refresh(self, since: int, size: int, locate: Locate) -> None:
        """Nothing is cached."""

    def cosines(self, query: Vector, size: int, locate: Locate) -> Vector:
        with connection.cursor() as cursor:
            # One packed value, since a Python tuple for each row would cost more than the scan.
            cursor.execute(
                "SELECT string_agg(int8send(id) || float4send((vector <#> %s::halfvec)::real), ''::bytea)"
                " FROM memory_passage WHERE persona_id = %s AND embedder = %s",
                [str(query.astype(float).round(6).tolist()), self.persona_id, self.embedder],
            )
            (packed,) = cursor.fetchone()
        scanned = np.frombuffer(packed or b"", dtype=[("id", ">i8"), ("negated", ">f4")])
        found = np.full(size, np.nan, dtype=np.float32)
        found[locate(scanned["id"].astype(np.int64))] = -scanned["negated"]
        return found

    def among(self, rows: NDArray[np.intp], ids: NDArray[np.int64]) -> Vector:
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT id, halfvec_send(vector) FROM memory_passage WHERE id = ANY(%s) AND embedder = %s",
                [ids.tolist(), self.embedder],
            )
            stored = {pk: np.frombuffer(sent, dtype=">f2", offset=4) for pk, sent in cursor.fetchall()}
        missing = np.full(max(map(len, stored.values()), default=1), np.nan)
        vectors = np.array([stored.get(pk, missing) for pk in ids.tolist()], dtype=np.float32)
        return vectors @ vectors.T


def vector_index(persona_id: int, embedder: str) -> CachedVectors | ScannedVectors:
    return (ScannedVectors if connection.vendor == "postgresql" else CachedVectors)(persona_id, embedder)
