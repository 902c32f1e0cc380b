"""The cut-off. A ranking always has a best row; this decides whether a row is worth a place in a prompt."""

import numpy as np

from kairo_core.text.words import is_bigram
from memory.embedding.model import Vector
from memory.reading import Need
from memory.recall.candidates import REACH, Candidates, closeness
from memory.recall.catalogue import Catalogue, Mask
from memory.recall.query import Query
from memory.recall.results import Shelf
from memory.recall.signals import Signals

# What a memory needs, of its cosine plus a bonus for its share of the query's words. The more surely only memory
# can answer, the weaker the match that will do.
ENOUGH = Need(nothing=0.80, background=0.36, fact=0.24, survey=0.16)
WORD_BONUS = 0.25
# And what it needs of that share alone, where there are no vectors.
ENOUGH_WORDS = Need(nothing=0.55, background=0.20, fact=0.15, survey=0.10)
# A document has many words for a question to meet by chance, and a stray passage limits what a turn may author.
# It may also answer what sounds like general knowledge.
ENOUGH_IN_A_DOCUMENT = Need(nothing=0.52, background=0.48, fact=0.38, survey=0.38)
ENOUGH_WORDS_IN_A_DOCUMENT = Need(nothing=0.45, background=0.45, fact=0.30, survey=0.30)
PERIOD_SHARE = 0.6  # having been said at the time that is asked about counts as this share
UNKNOWN_BIGRAM = 0.15  # most bigrams straddle two words, so one that no memory has weighs little
# How far behind the best score a memory may be: on its own match, and on a neighbour's.
MARGIN, NEIGHBOUR_MARGIN = 5.0, 2.0


def clearance(
    catalogue: Catalogue, query: Query, signals: Signals, candidates: Candidates, shelf: Shelf
) -> Vector:
    """How far above the bar each candidate's match is: a column each for the message before, itself and the next."""
    unknown = (signals.counts == 0) & np.array([is_bigram(term) for term in query.terms], dtype=np.bool_)
    weights = signals.weights * np.where(unknown, UNKNOWN_BIGRAM, 1)
    exchange = candidates.around[:, REACH - 1 : REACH + 2]
    shared = signals.unpack(signals.matched[exchange]) @ weights / max(float(weights.sum()), 1e-6)
    if query.period:
        in_period = closeness(catalogue.memories["time"][exchange], query) == 1
        shared += PERIOD_SHARE * query.need.personal * in_period

    is_document = shelf is Shelf.DOCUMENTS
    by_words = shared - query.need.weigh(ENOUGH_WORDS_IN_A_DOCUMENT if is_document else ENOUGH_WORDS)
    if signals.meaning is None or not query.legible:
        return np.asarray(by_words, dtype=np.float32)
    bar = query.need.weigh(ENOUGH_IN_A_DOCUMENT if is_document else ENOUGH)
    by_both = signals.meaning[exchange] + WORD_BONUS * shared - bar
    waiting = signals.waiting[catalogue.memories["first"][exchange]]
    return np.asarray(np.where(waiting, by_words, by_both), dtype=np.float32)


def relevant(clear: Vector, scores: Vector, margin: float = MARGIN, beside: float = NEIGHBOUR_MARGIN) -> Mask:
    """An answer need not repeat its question, so a high-ranking memory also passes by one next to it."""
    behind, passes = scores.max() - scores, clear >= 0
    return np.asarray((passes[:, 1] & (behind <= margin)) | (passes.any(axis=1) & (behind <= beside)))
