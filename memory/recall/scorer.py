"""Turns features into scores, with weights that `benchmarks/recall` fitted."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from memory.embedding.model import Vector
from memory.models.choices import ASSISTANT
from memory.recall.candidates import DAY, Candidates
from memory.recall.catalogue import Catalogue
from memory.recall.features import as_matrix, describe
from memory.recall.query import Query
from memory.recall.signals import Signals

WEIGHTS = Path(__file__).with_name("weights.json")

# Scores are log-odds. These rules are set, not fitted: the fitting data has no cause for them.
AGE_PENALTY, AGE_SCALE = 0.1, 30 * DAY  # a year costs 0.26, and twenty years 0.55
ECHO_PENALTY = 3.0  # an earlier asking of the same question matches perfectly, and answers nothing
HEARSAY_PENALTY = 1.0  # what the assistant says of the user is at best a repetition, and may be invented


@dataclass(frozen=True)
class Network:
    """A linear term plus one hidden layer of rectified units."""

    features: list[str]
    linear: Vector
    hidden: Vector
    bias: Vector
    output: Vector

    def __call__(self, matrix: Vector) -> Vector:
        return np.asarray(
            matrix @ self.linear + np.maximum(matrix @ self.hidden + self.bias, 0) @ self.output
        )


@cache
def networks() -> dict[str, Network]:
    """One network for use with `vectors`, and one for `words` alone."""
    return {
        name: Network(
            saved.pop("features"), **{key: np.array(value, np.float32) for key, value in saved.items()}
        )
        for name, saved in json.loads(WEIGHTS.read_text()).items()
    }


def score(catalogue: Catalogue, query: Query, signals: Signals, candidates: Candidates) -> Vector:
    network = networks()["words" if signals.meaning is None else "vectors"]
    columns = describe(catalogue, query, signals, candidates)
    fitted = network(as_matrix(columns, network.features, len(candidates.rows)))
    age = (query.now - catalogue.memories["time"][candidates.rows]).clip(min=0)
    echo = np.asarray(columns["only_asks"]) * columns["covers"]
    by_assistant = catalogue.memories["speaker"][candidates.rows] == catalogue.speakers.get(ASSISTANT, -1)
    hearsay = by_assistant & columns["other speaker"]
    penalty = AGE_PENALTY * np.log1p(age / AGE_SCALE) + ECHO_PENALTY * echo + HEARSAY_PENALTY * hearsay
    return np.asarray(fitted - penalty, dtype=np.float32)
