"""Describes each candidate as the numbers that the scorer weighs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from memory.embedding.model import Vector
from memory.models.choices import ASSISTANT
from memory.passages import Trait
from memory.recall.candidates import NEAR, REACH, Candidates, closeness
from memory.recall.catalogue import NO_SPEAKER, NO_THREAD, NOBODY, Catalogue, Rows
from memory.recall.query import CUES, Query
from memory.recall.signals import Signals

Columns = dict[str, NDArray[Any] | float]

FULL_LENGTH = 30  # in terms. Being longer than this earns nothing, or long answers would bury short facts.
FEW, MANY = 4, 25
SHARPNESS = 6  # how much a thread's best matches outweigh its others
# Of a memory's surroundings: itself, the last message, the reply, the near ones, all, and the earlier ones.
_SPANS = (
    *(slice(at, at + 1) for at in (REACH, REACH - 1, REACH + 1)),
    slice(REACH - NEAR, REACH + NEAR + 1),
    slice(None),
    slice(REACH),
)
_LEADING = (
    "covers", "covers with the last", "covers with the near", "covers with all around", "covers with the thread",
    "topic", "topic of the last", "topic of the near",
)  # fmt: skip
# These count otherwise in a chat with an assistant than in one between people.
_VARYING = (
    "words at +0", "words at -1", "words at +1", "words of the thread", "words share of the thread",
    "meaning at +0", "meaning at -1", "meaning at +1", "meaning of the thread", "meaning share of the thread",
    "covers", "covers with the thread", "topic", "topic of the last", "topic of the reply", "other speaker",
    "asks", "only_asks", "number", "past", "time", "length", "opens", "early", "first", "answers", "like the few",
)  # fmt: skip
_TRAIT_NAMES = [str(trait.name).lower() for trait in Trait]
_TRAIT_BITS = np.array(list(Trait), dtype=np.uint16)


def describe(catalogue: Catalogue, query: Query, signals: Signals, candidates: Candidates) -> Columns:
    """The features, by name. Each is about 0 to 1 whatever the size of the store."""
    columns = {
        **_match("words", signals.words, catalogue, query, candidates),
        **_coverage(catalogue, query, signals, candidates),
        **_speaker(catalogue, query, candidates),
        **_form(catalogue, query, candidates),
        **_company(catalogue, candidates),
        **_time(catalogue, query, candidates),
    }
    if signals.meaning is not None:
        columns |= _match("meaning", signals.meaning, catalogue, query, candidates) | _kin(candidates)
        columns["survey"] = query.need.survey
    with_assistant = float(ASSISTANT in catalogue.speakers)
    for name in _LEADING:
        columns[f"{name} behind the best"] = columns[name] - np.max(columns[name])
    for name in filter(columns.__contains__, _VARYING):
        columns[f"{name} with an assistant"] = columns[name] * with_assistant
    return columns


def _match(name: str, own: Vector, catalogue: Catalogue, query: Query, candidates: Candidates) -> Columns:
    """One kind of match: the memory's own, its neighbours', and its thread's, against the best there is."""
    thread = catalogue.memories["thread"][candidates.rows]
    best = max(float(own.max()), 0.05)
    around = own[candidates.around] / best
    mine = around[:, REACH]
    of_thread = np.zeros(len(catalogue.threads), np.float32)
    np.maximum.at(of_thread, thread, mine)
    of_thread[NO_THREAD] = 0
    odds = np.exp(SHARPNESS * mine)
    mass = np.bincount(thread, odds)[thread]
    mass = np.where(thread == NO_THREAD, odds, mass)
    people = catalogue.memories["speaker"][candidates.rows] != query.aside
    of_people, together = mine[people], (thread[people] == thread[:, None]) & (thread[people] != NO_THREAD)
    asked = _has(catalogue, catalogue.memories["first"][candidates.around[:, REACH - 1]], Trait.ASKS)
    return {
        name: own[candidates.rows],
        f"{name} best": best,
        f"{name} rank": 1 / np.sqrt(1 + np.sort(-mine).searchsorted(-mine)),
        f"{name} rank among people": 1 - np.log1p(np.sort(-of_people).searchsorted(-mine)) / 5,
        f"{name} rank in the thread": 1 / np.sqrt(1 + ((of_people > mine[:, None]) & together).sum(axis=1)),
        **{f"{name} at {step:+}": around[:, REACH + step] for step in range(-NEAR, NEAR + 1)},
        f"{name} earlier": around[:, :REACH].max(axis=1),
        f"{name} later": around[:, REACH + 1 :].max(axis=1),
        f"{name} around": around.mean(axis=1),
        f"{name} of the question": around[:, REACH - 1] * asked,
        f"{name} of the thread": np.maximum(of_thread[thread], mine),
        f"{name} share of the thread": np.log(odds / mass) / SHARPNESS,
        f"{name} thread's share": mass / odds.sum(),
    }


def _kin(candidates: Candidates) -> Columns:
    """How like the most promising others it is, which finds the rest of a list."""
    likeness = candidates.likeness[:, np.argsort(-candidates.promise)[:MANY]]
    odds = np.exp(SHARPNESS * (candidates.promise - candidates.promise.max()))
    return {
        "like the best": likeness[:, :FEW].max(axis=1),
        "like the few": likeness[:, :FEW].mean(axis=1),
        "like the many": likeness.mean(axis=1),
        "like any": likeness.max(axis=1),
        "like the last": _like(candidates, REACH - 1),
        "like the reply": _like(candidates, REACH + 1),
        "like all": candidates.likeness.mean(axis=1),
        "like the promising": candidates.likeness @ (odds / odds.sum()),
    }


def _like(candidates: Candidates, column: int) -> NDArray[Any]:
    rows, neighbours = candidates.rows, candidates.around[:, column]
    places = rows.searchsorted(neighbours).clip(max=len(rows) - 1)
    return np.asarray(candidates.likeness[np.arange(len(rows)), places] * (rows[places] == neighbours))


def _coverage(catalogue: Catalogue, query: Query, signals: Signals, candidates: Candidates) -> Columns:
    """How much of the query is said in the memory, with its neighbours, and in its whole thread."""
    threads, matched = catalogue.memories["thread"], signals.matched[candidates.around]
    # For each term and thread, the first memory to say it.
    opener = np.full((len(signals.holders), len(catalogue.threads)), NOBODY, dtype=np.int32)
    for term, rows in enumerate(signals.holders):
        opener[term, threads[rows[::-1]]] = rows[::-1]
    opener[:, NO_THREAD] = NOBODY
    openers = opener[:, threads[candidates.rows]].T
    own, last, reply, near, around, earlier = signals.unpack(
        np.array([np.bitwise_or.reduce(matched[:, span], axis=1) for span in _SPANS])
    )
    found = signals.weights * (signals.counts > 0)
    # A word that recurs within few threads names a topic; one that is spread thinly is only wording.
    topical = found * np.log1p(signals.counts / np.count_nonzero(opener, axis=1).clip(min=1)) ** 2
    found, topical = (weights / max(float(weights.sum()), 1e-6) for weights in (found, topical))
    names = np.array([term in query.name_terms for term in query.terms], dtype=np.bool_)
    return {
        "covers": own @ found,
        "covers with the last": (own | last) @ found,
        "covers with the near": near @ found,
        "covers with all around": around @ found,
        "covers with the thread": (own | (openers != NOBODY)) @ found,
        "covers anew": (own & ~earlier) @ found,
        "covers first in the thread": (openers == candidates.rows[:, None]) @ found,
        "topic": own @ topical,
        "topic of the last": last @ topical,
        "topic of the reply": reply @ topical,
        "topic of the near": near @ topical,
        "names them": own @ names,
        "reply names them": reply @ names,
        "terms": min(len(query.terms), 8) / 8,
    }


def _speaker(catalogue: Catalogue, query: Query, candidates: Candidates) -> Columns:
    speaker = catalogue.memories["speaker"][candidates.rows]
    # A note or a belief has no speaker, and may be about anyone.
    wanted = catalogue.said_by([*query.speakers, NO_SPEAKER])[speaker]
    single = len(query.speakers) == 1
    return {
        "wanted speaker": wanted & single,
        "other speaker": ~wanted & bool(query.speakers),
        "by the assistant": speaker == query.aside,
        "beside an assistant": (speaker != query.aside) & (ASSISTANT in catalogue.speakers),
        "second speaker": catalogue.said_by(query.speakers[1:])[speaker],
    }


def _form(catalogue: Catalogue, query: Query, candidates: Candidates) -> Columns:
    held = catalogue.passages["traits"][candidates.passages] & _TRAIT_BITS[:, None] != 0
    traits = dict(zip(_TRAIT_NAMES, held, strict=True))
    cues = dict(zip(CUES, query.cues, strict=True))
    return {
        **traits,
        **{f"wants {cue}": float(wanted) for cue, wanted in cues.items()},
        "tells when": traits["time"] & cues["when"],
        "tells how many": traits["number"] & cues["count"],
        "tells a name": traits["name"] & cues["name"],
        "length": _length(catalogue, candidates.passages),
        "promise": candidates.promise / candidates.promise.max(),
    }


def _company(catalogue: Catalogue, candidates: Candidates) -> Columns:
    """Where the memory stands in its thread, what led to it, and how it was taken."""
    memories, around = catalogue.memories, candidates.around
    alone = memories["thread"][candidates.rows] == NO_THREAD
    last, reply = memories["first"][around[:, REACH - 1]], memories["first"][around[:, REACH + 1]]
    return {
        "alone": alone,
        "first": (around[:, REACH - 1] == NOBODY) & ~alone,
        "opens": (around[:, REACH - NEAR] == NOBODY) & ~alone,
        "early": (around[:, 0] == NOBODY) & ~alone,
        "answers": _has(catalogue, last, Trait.ENDS_ASKING),
        "follows news": _has(catalogue, last, Trait.MOSTLY_SELF),
        "draws a question": _has(catalogue, reply, Trait.ASKS),
        "draws a comment": _has(catalogue, reply, Trait.MOSTLY_OTHER),
        "length of the last": _length(catalogue, last),
        "length of the reply": _length(catalogue, reply),
    }


def _length(catalogue: Catalogue, passages: Rows) -> NDArray[Any]:
    return np.asarray(
        np.log1p(np.minimum(catalogue.passages["length"][passages], FULL_LENGTH)) / np.log1p(FULL_LENGTH)
    )


def _has(catalogue: Catalogue, passages: Rows, trait: Trait) -> NDArray[np.bool_]:
    return np.asarray(catalogue.passages["traits"][passages] & int(trait), dtype=np.bool_)


def _time(catalogue: Catalogue, query: Query, candidates: Candidates) -> Columns:
    if query.period is None:
        return {"dated": 0.0, "in the period": 0.0, "near the period": 0.0}
    said, (start, end) = catalogue.memories["time"][candidates.rows], query.period
    return {
        "dated": 1.0,
        "in the period": (start <= said) & (said < end),
        "near the period": closeness(said, query),
    }


def as_matrix(columns: Columns, names: list[str], size: int) -> Vector:
    matrix = np.empty((len(names), size), dtype=np.float32)
    for row, name in enumerate(names):
        matrix[row] = columns[name]
    return matrix.T
