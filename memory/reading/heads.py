"""Each head is a logistic regression over a text's words and its vector. `benchmarks.reading` fits them."""

import re
import zlib
from enum import StrEnum
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from memory.embedding import Embedder, vector_of
from memory.embedding.files import DEFAULT, name_of
from memory.embedding.model import Vector

BUCKETS = 2**14
# Of a long text only this much of the start and of the end is read.
READ_CHARS = 300
# A word, a sign, or one character of a script that has no spaces.
_PIECE = re.compile(r"[\u3040-\u9fff]|[^\W\d\u3040-\u9fff]+|\d+|[?\uff1f*+=/%`]")
_APOSTROPHE = re.compile("['\u2019]")
STEM_CHARS = 4


class Head(StrEnum):
    # What a message needs from memory: nothing, background, fact or survey.
    NEEDS = "needs"
    # Whether it asks what was said before: asks or other.
    ASKING = "asking"
    # Whether a sentence holds for good: need, instruction or other.
    LASTING = "lasting"

    @property
    def file(self) -> Path:
        return Path(__file__).with_name(f"{self}.npz")


def chances(head: Head, text: str, embedder: Embedder | None = None) -> dict[str, float]:
    """For each of the head's labels. The heads know the default embedder's vectors, and else go by words alone."""
    vector = vector_of(embedder, text) if embedder and embedder.name == name_of(DEFAULT) else None
    saved, buckets = saved_weights(head), buckets_of(text)
    weights = saved["words" if vector is None else "vectors"]
    scores = weights.take(buckets, axis=0).sum(axis=0) / len(buckets) ** 0.5 + weights[BUCKETS]
    if vector is not None:
        scores += vector @ weights[BUCKETS + 1 :]
    odds = np.exp(scores - scores.max())
    return dict(zip(saved["labels"].tolist(), (odds / odds.sum()).tolist(), strict=True))


def buckets_of(text: str) -> NDArray[np.intp]:
    """Its words, their starts, and pairs of them, side by side or with one between."""
    read = text if len(text) <= 2 * READ_CHARS else f"{text[:READ_CHARS]} {text[-READ_CHARS:]}"
    words = ["0" if word.isdigit() else word for word in _PIECE.findall(_APOSTROPHE.sub("", read.casefold()))]
    starts = ["^", *(word[:STEM_CHARS] for word in words), "$"]
    features = {
        *words,
        *(f"{start}-" for start in starts),
        *(f"{one} {other}" for one, other in pairwise(starts)),
        *(f"{one} _ {other}" for one, other in zip(starts, starts[2:], strict=False)),
    }
    return np.fromiter({crc % BUCKETS for crc in map(zlib.crc32, map(str.encode, features))}, dtype=np.intp)


@cache
def saved_weights(head: Head) -> dict[str, Vector]:
    """A head's weights have a row for each bucket, one for the bias, and then one for each place in a vector."""
    with np.load(head.file) as file:
        return {name: array if name == "labels" else array.astype(np.float32) for name, array in file.items()}
