"""Picks the candidates for a query, and describes each as the numbers that the scorer weighs."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memory.embedding.model import Vector
from memory.passages import Trait
from memory.recall.catalogue import NO_SPEAKER, NO_THREAD, NOBODY, Catalogue, Rows
from memory.recall.query import CUES, Query
from memory.recall.signals import Signals

Columns = dict[str, NDArray[Any] | float]

SEEDS = 60  # the best by their own match; their neighbours join them
REACH = 4  # how many messages on each side count as a message's surroundings
NEAR = 2  # and how many of those are weighed one by one
FULL_LENGTH = 30  # in terms. Being longer than this earns nothing, or long answers would bury short facts.
DAY = 86_400


@dataclass(frozen=True, slots=True)
class Candidates:
    rows: Rows
    passages: Rows  # the best of each
    around: Rows  # for each, its surroundings in order, with itself in column REACH


def pick(catalogue: Catalogue, query: Query, signals: Signals, limit: int) -> Candidates:
    memories = catalogue.memories
    promise = signals.words / max(float(signals.words.max()), 1e-6)
    if signals.meaning is not None:
        promise += 2 * signals.meaning.clip(min=1e-3) / max(float(signals.meaning.max()), 0.1)
    if query.period:
        promise += 0.7 * _closeness(memories["time"], query)
    if query.speakers:
        promise *= np.where(np.isin(memories["speaker"], [*query.speakers, NO_SPEAKER]), 1.25, 1)
    seeds = np.flatnonzero(signals.allowed & (promise > 0))
    if len(seeds) > (count := max(SEEDS, limit)):
        # Among equal matches the newest get in.
        keys = promise[seeds] + seeds * (1e-6 / len(promise))
        seeds = seeds[np.argpartition(keys, -count)[-count:]]
    rows = np.unique(_surroundings(catalogue, seeds, NEAR))
    rows = rows[signals.allowed[rows]]
    return Candidates(rows, _best_passages(catalogue, signals, rows), _surroundings(catalogue, rows, REACH))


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


def describe(catalogue: Catalogue, query: Query, signals: Signals, candidates: Candidates) -> Columns:
    """The features, by name. Each is about 0 to 1 whatever the size of the store."""
    columns = {
        **_match("words", signals.words, catalogue, signals, candidates),
        **_coverage(catalogue, signals, candidates),
        **_speaker(catalogue, query, candidates),
        **_form(catalogue, query, candidates),
        **_time(catalogue, query, candidates),
    }
    if signals.meaning is not None:
        columns |= _match("meaning", signals.meaning, catalogue, signals, candidates)
    return columns


def _match(name: str, own: Vector, catalogue: Catalogue, signals: Signals, candidates: Candidates) -> Columns:
    """One kind of match: the memory's own, its neighbours', and its thread's, against the best there is."""
    threads = catalogue.memories["thread"]
    best = max(float(own.max()), 0.05)
    around = own[candidates.around] / best
    mine = around[:, REACH]
    of_thread = np.zeros(len(catalogue.threads), np.float32)
    np.maximum.at(of_thread, threads[candidates.rows], mine)
    of_thread[NO_THREAD] = 0
    asked = _has(catalogue, catalogue.memories["first"][candidates.around[:, REACH - 1]], Trait.ASKS)
    return {
        name: own[candidates.rows],
        f"{name} best": best,
        f"{name} rank": 1 / np.sqrt(1 + np.sort(-mine).searchsorted(-mine)),
        **{f"{name} at {step:+}": around[:, REACH + step] for step in range(-NEAR, NEAR + 1)},
        f"{name} earlier": around[:, :REACH].max(axis=1),
        f"{name} later": around[:, REACH + 1 :].max(axis=1),
        f"{name} around": around.mean(axis=1),
        f"{name} of the question": around[:, REACH - 1] * asked,
        f"{name} of the thread": np.maximum(of_thread[threads[candidates.rows]], mine),
    }


def _coverage(catalogue: Catalogue, signals: Signals, candidates: Candidates) -> Columns:
    """How much of the query is said in the memory, with its neighbours, and in its whole thread."""
    threads, matched = catalogue.memories["thread"], signals.matched[candidates.around]
    of_thread = np.zeros(len(catalogue.threads), np.uint64)
    for bit, rows in enumerate(signals.holders):
        of_thread[threads[rows]] |= np.uint64(1 << bit)
    of_thread[NO_THREAD] = 0
    own, union = matched[:, REACH], np.bitwise_or.reduce
    sets = {
        "covers": own,
        "covers with the last": union(matched[:, REACH - 1 : REACH + 1], axis=1),
        "covers with the near": union(matched[:, REACH - NEAR : REACH + NEAR + 1], axis=1),
        "covers with all around": union(matched, axis=1),
        "covers with the thread": own | of_thread[threads[candidates.rows]],
        "covers first": own & ~union(matched[:, :REACH], axis=1),
    }
    shares = signals.share(np.array(list(sets.values())))
    shares /= max(float(signals.weights[signals.counts > 0].sum()), 1e-6)
    return {**dict(zip(sets, shares, strict=True)), "terms": min(len(signals.weights), 8) / 8}


def _speaker(catalogue: Catalogue, query: Query, candidates: Candidates) -> Columns:
    speaker = catalogue.memories["speaker"][candidates.rows]
    # A note or a belief has no speaker, and may be about anyone.
    wanted = np.isin(speaker, [*query.speakers, NO_SPEAKER])
    single = len(query.speakers) == 1
    return {
        "wanted speaker": wanted & single,
        "other speaker": ~wanted & bool(query.speakers),
        "second speaker": np.isin(speaker, query.speakers[1:]),
    }


def _form(catalogue: Catalogue, query: Query, candidates: Candidates) -> Columns:
    memories, rows = catalogue.memories, candidates.rows
    traits = {str(trait.name).lower(): _has(catalogue, candidates.passages, trait) for trait in Trait}
    cues = dict(zip(CUES, query.cues, strict=True))
    length = np.minimum(catalogue.passages["length"][candidates.passages], FULL_LENGTH)
    alone = memories["thread"][rows] == NO_THREAD
    return {
        **traits,
        **{f"wants {cue}": float(held) for cue, held in cues.items()},
        "tells when": traits["time"] & cues["when"],
        "tells how many": traits["number"] & cues["count"],
        "tells a name": traits["name"] & cues["name"],
        "length": np.log1p(length) / np.log1p(FULL_LENGTH),
        "alone": alone,
        "opens": (candidates.around[:, REACH - NEAR] == NOBODY) & ~alone,
        "early": (candidates.around[:, 0] == NOBODY) & ~alone,
        "answers": _has(catalogue, memories["first"][candidates.around[:, REACH - 1]], Trait.ENDS_ASKING),
    }


def _has(catalogue: Catalogue, passages: Rows, trait: Trait) -> NDArray[np.bool_]:
    return np.asarray(catalogue.passages["traits"][passages] & int(trait), dtype=np.bool_)


def _time(catalogue: Catalogue, query: Query, candidates: Candidates) -> Columns:
    if query.period is None:
        return {"dated": 0.0, "in the period": 0.0, "near the period": 0.0}
    said, (start, end) = catalogue.memories["time"][candidates.rows], query.period
    return {
        "dated": 1.0,
        "in the period": (start <= said) & (said < end),
        "near the period": _closeness(said, query),
    }


def _closeness(said: NDArray[np.float64], query: Query) -> NDArray[np.float64]:
    """1 within the period. People tell of things after they happen, so it fades more slowly afterwards."""
    start, end = query.period or (0, 0)
    return np.asarray(
        1 / (1 + np.maximum((start - said) / (2 * DAY), (said - end) / (7 * DAY)).clip(min=0) ** 2)
    )


def as_matrix(columns: Columns, names: list[str], size: int) -> Vector:
    matrix = np.empty((len(names), size), dtype=np.float32)
    for row, name in enumerate(names):
        matrix[row] = columns[name]
    return matrix.T
