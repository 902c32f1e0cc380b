"""Logistic regression, solved in terms of the examples, since there are fewer of them than of features."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from memory.embedding.model import Vector
from memory.reading.heads import BUCKETS, buckets_of

DECAY = 0.1
# What a vector counts for, beside 1 for the words.
VECTOR_SCALE = 1.7
STEPS = 200


def features_of(texts: Sequence[str], vectors: Vector | None) -> Vector:
    words = np.zeros((len(texts), BUCKETS + 1), dtype=np.float32)
    for row, buckets in zip(words, map(buckets_of, texts), strict=True):
        row[buckets], row[BUCKETS] = 1 / np.sqrt(len(buckets)), 1
    return words if vectors is None else np.hstack([words, vectors])


def fit(features: Vector, labels: NDArray[np.intp]) -> Vector:
    scale = np.where(np.arange(features.shape[1]) > BUCKETS, VECTOR_SCALE, 1).astype(np.float32)
    mean = features.mean(axis=0)
    mean[BUCKETS] = 0
    centred = (features - mean) * scale
    centred[:, BUCKETS] = 0.2
    kernel, wanted = centred @ centred.T, np.eye(labels.max() + 1, dtype=np.float32)[labels]
    rate = 2 / np.linalg.norm(kernel)
    shares = last = np.zeros_like(wanted)
    for step in range(STEPS):
        ahead, last = shares + step / (step + 3) * (shares - last), shares
        odds = np.exp(kernel @ ahead)
        shares = ahead - rate * (odds / odds.sum(axis=1, keepdims=True) - wanted + DECAY * ahead)
    weights = centred.T @ shares * scale[:, None]
    weights[BUCKETS] = 0.2 * weights[BUCKETS] - mean @ weights
    return np.asarray(weights, dtype=np.float32)
