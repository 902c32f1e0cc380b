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
ENOUGH = Need(nothing=1.3, background=0.30, fact=0.15, survey=0.04)
WORD_BONUS = 0.25
# And what it needs of that share alone, where there are no vectors.
ENOUGH_WORDS = Need(nothing=1.3, background=0.25, fact=0.15, survey=0.10)
# A document has many words for a question to meet by chance, and a stray passage limits what a turn may author.
# It may also answer what sounds like general knowledge.
ENOUGH_IN_A_DOCUMENT = Need(nothing=0.43, background=0.39, fact=0.32, survey=0.32)
ENOUGH_WORDS_IN_A_DOCUMENT = Need(nothing=0.45, background=0.42, fact=0.27, survey=0.27)
PERIOD_BONUS = 0.25  # for having been said at the time that is asked about
# A term that no memory has weighs little if it is a bigram, since most bigrams straddle two words, or if it is
# in news, whose new words are its point. News needs the fact that it replaces.
UNKNOWN_TERM = 0.15
# "What is the rate limit?" sounds like general knowledge, until the user turns out to have spoken of just that.
# From the first of these matches to the second, it counts more and more as a question about the user.
FAMILIAR, FAMILIAR_WORDS = (0.5, 0.7), (0.4, 0.7)
NEW_TERMS = 2  # such a memory says at least this much more than the query
# How far behind the best score a memory may be: on its own match, and on a neighbour's.
MARGIN, NEIGHBOUR_MARGIN = 5.0, 2.0


def clearance(
    catalogue: Catalogue, query: Query, signals: Signals, candidates: Candidates, shelf: Shelf
) -> tuple[Vector, Need]:
    """How far above the bar each candidate's match is: a column each for the message before, itself and the next.

    With it comes the query's need, as the matches show it to be.
    """
    exchange, need = candidates.around[:, REACH - 1 : REACH + 2], query.need
    held = signals.unpack(signals.matched[exchange])
    excused = UNKNOWN_TERM ** (0 if shelf is Shelf.DOCUMENTS else need.background)
    unknown = np.array([UNKNOWN_TERM if is_bigram(term) else excused for term in query.terms])
    # Half by rarity and half by count, since what the user speaks of all the time is no less the subject.
    weights = (signals.weights + 1 / max(len(query.terms), 1)) * np.where(signals.counts == 0, unknown, 1)
    shared = held @ weights / max(float(weights.sum()), 1e-6)

    by_words = signals.waiting[catalogue.memories["first"][exchange]] | (not query.legible)
    match = (
        shared
        if signals.meaning is None
        else np.where(by_words, shared, signals.meaning[exchange] + WORD_BONUS * shared)
    )
    if query.period:
        match += PERIOD_BONUS * need.personal * (closeness(catalogue.memories["time"][exchange], query) == 1)
    if shelf is Shelf.DOCUMENTS:
        bars = ENOUGH_WORDS_IN_A_DOCUMENT, ENOUGH_IN_A_DOCUMENT
    else:
        says_more = catalogue.passages["length"][candidates.passages] >= held[:, 1].sum(axis=1) + NEW_TERMS
        told = says_more & (catalogue.memories["speaker"][candidates.rows] != query.aside)
        familiar = np.where(
            by_words[:, 1], *(np.interp(match[:, 1], span, (0, 1)) for span in (FAMILIAR_WORDS, FAMILIAR))
        )
        need, bars = (
            need.made_personal(float(familiar[told].max(initial=1 - need.nothing))),
            (ENOUGH_WORDS, ENOUGH),
        )
    return np.asarray(match - np.where(by_words, *map(need.weigh, bars)), dtype=np.float32), need


def relevant(clear: Vector, scores: Vector) -> Mask:
    """An answer need not repeat its question, so a high-ranking memory also passes by one next to it."""
    behind, passes = scores.max() - scores, clear >= 0
    return np.asarray(
        (passes[:, 1] & (behind <= MARGIN)) | (passes.any(axis=1) & (behind <= NEIGHBOUR_MARGIN))
    )
