"""As many messages as are wanted, made from a pool of real ones whose vectors are cached.

A message is the first half of one real message and the second half of another, both drawn at random. Its
vector is the sum of their two vectors, at unit length, so nothing is embedded but the pool.
"""

import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

BATCH = 1_000  # every size is a multiple of this
SESSION = 20  # messages
BEGINNING, PAUSE = datetime(2022, 1, 1, tzinfo=UTC), timedelta(minutes=10)


@dataclass(frozen=True)
class Message:
    number: int
    text: str
    vector: NDArray[Any]

    @property
    def session(self) -> uuid.UUID:
        return uuid.UUID(int=1 + self.number // SESSION)

    @property
    def speaker(self) -> str:
        return ("user", "assistant")[self.number % 2]

    @property
    def at(self) -> datetime:
        return BEGINNING + self.number * PAUSE


def batches(pool: Path | str, size: int) -> Iterator[list[Message]]:
    """Message `n` is the same at every size."""
    with np.load(pool) as saved:
        words, vectors = [text.split() for text in saved["texts"].tolist()], saved["vectors"]
    for first in range(0, size, BATCH):
        pairs = np.random.default_rng(first).integers(len(words), size=(BATCH, 2))
        sums = vectors[pairs].sum(axis=1)
        sums /= np.linalg.norm(sums, axis=1, keepdims=True)
        yield [
            Message(first + at, _spliced(words[one], words[other]), sums[at])
            for at, (one, other) in enumerate(pairs)
        ]


def _spliced(one: list[str], other: list[str]) -> str:
    return " ".join(one[: len(one) // 2] + other[len(other) // 2 :])
