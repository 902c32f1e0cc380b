"""Picks the few hundred memories that are worth scoring for a query."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from memory.embedding.model import Vector
from memory.passages import Trait
from memory.recall.catalogue import NO_SPEAKER, Catalogue, Rows
from memory.recall.query import Query
from memory.recall.signals import Signals

SEEDS = 90  # the best by their own match; their neighbours join them
REACH = 4  # how many messages on each side count as a message's surroundings
NEAR = 2  # and how many of those are weighed one by one
DAY = 86_400
# A rough score picks the seeds. These are its weights, beside 1 for words.
MEANING_WEIGHT, PERIOD_WEIGHT, SPEAKER_FACTOR, QUESTION_FACTOR = 2, 0.7, 1.25, 0.6
ANSWER_FACTOR = 0.85  # an assistant says many times as much as its user, and so matches more by chance


@dataclass(frozen=True, slots=True)
class Candidates:
    rows: Rows
    passages: Rows  # the best of each
    around: Rows  # for each, its surroundings in order, with itself in column REACH
    promise: Vector  # the rough score
    likeness: Vector  # how alike each two are, where 0 is unrelated or not known


def pick(catalogue: Catalogue, query: Query, signals: Signals, limit: int) -> Candidates:
    memories = catalogue.memories
    promise = signals.words / max(float(signals.words.max()), 1e-6)
    if signals.meaning is not None:
        promise += MEANING_WEIGHT * np.maximum(signals.meaning, 1e-3) / max(float(signals.meaning.max()), 0.1)
    if query.period:
        promise += PERIOD_WEIGHT * closeness(memories["time"], query)
    if query.speakers:
        promise *= np.where(catalogue.said_by([*query.speakers, NO_SPEAKER]), SPEAKER_FACTOR, 1)[
            memories["speaker"]
        ]
    promise[memories["speaker"] == query.aside] *= ANSWER_FACTOR
    promise[catalogue.passages["traits"][memories["first"]] & int(Trait.ONLY_ASKS) > 0] *= QUESTION_FACTOR
    seeds = np.flatnonzero(signals.allowed & (promise > 0))
    if len(seeds) > (count := max(SEEDS, limit)):
        # Among equal matches the newest get in.
        keys = promise[seeds] + seeds * (1e-6 / len(promise))
        seeds = seeds[np.argpartition(keys, -count)[-count:]]
    rows = np.unique(_surroundings(catalogue, seeds, NEAR))
    rows = rows[signals.allowed[rows]]
    passages, around = _best_passages(catalogue, signals, rows), _surroundings(catalogue, rows, REACH)
    return Candidates(rows, passages, around, promise[rows], _likeness(catalogue, signals, rows))


def _likeness(catalogue: Catalogue, signals: Signals, rows: Rows) -> Vector:
    """By how they begin."""
    if signals.meaning is None or not len(rows):
        return np.zeros((len(rows), len(rows)), dtype=np.float32)
    firsts = catalogue.memories["first"][rows]
    cosines = catalogue.vectors.among(firsts, catalogue.passages["id"][firsts])
    np.fill_diagonal(cosines, np.nan)
    return np.asarray(np.fmax((cosines - signals.unrelated) / (1 - signals.unrelated), 0))


def _surroundings(catalogue: Catalogue, rows: Rows, reach: int) -> Rows:
    around = np.empty((2 * reach + 1, len(rows)), dtype=np.intp)
    around[reach] = rows
    for step in range(1, reach + 1):
        around[reach - step] = catalogue.memories["before"][around[reach - step + 1]]
        around[reach + step] = catalogue.memories["after"][around[reach + step - 1]]
    return around.T


def _best_passages(catalogue: Catalogue, signals: Signals, rows: Rows) -> Rows:
    firsts = catalogue.memories["first"][rows]
    ends = catalogue.passages["row"].searchsorted(rows, side="right")
    for long in np.flatnonzero(ends - firsts > 1):
        firsts[long] += signals.passage_fit[firsts[long] : ends[long]].argmax()
    return firsts


def closeness(said: NDArray[np.float64], query: Query) -> NDArray[np.float64]:
    """1 within the period. People tell of things after they happen, so it fades more slowly afterwards."""
    start, end = query.period or (0, 0)
    return np.asarray(
        1 / (1 + np.maximum((start - said) / (2 * DAY), (said - end) / (7 * DAY)).clip(min=0) ** 2)
    )
