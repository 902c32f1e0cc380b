"""The cut-off. A ranking always has a best row; this decides whether a row is worth a place in a prompt."""

import numpy as np

from kairo_core.words import terms
from memory.embedding.model import Vector
from memory.recall.catalogue import Catalogue, Mask
from memory.recall.features import REACH, Candidates
from memory.recall.query import Query
from memory.recall.signals import Signals

# Words that make a message polite, or make it a question, and are never its subject.
SMALL_TALK = frozenset(
    terms("""
    hi hello hey hiya yo morning afternoon evening night goodnight bye goodbye later soon see thanks thank thx
    cheers welcome please sorry ok okay alright yes yeah yep nope sure right good great nice cool fine awesome
    perfect lol haha wow oh hmm well really today tonight day going go get got sounds makes sense lot thing
    something anything tell told say said mention remember recall remind know think help want need like
    talk give call name one back continue
    """)
)
ENOUGH = 0.40  # of cosine, plus a bonus for shared words
WORD_BONUS = 0.25
ENOUGH_WORDS = 0.34  # with no vectors: the share of the query's subject that a memory must name
SCORE_MARGIN = 6.0  # anything this far behind the best is noise beside it


def relevant(
    catalogue: Catalogue, query: Query, signals: Signals, candidates: Candidates, scores: Vector
) -> Mask:
    subject = np.uint64(sum(1 << bit for bit, term in enumerate(query.terms) if term not in SMALL_TALK))
    if not subject:
        return np.zeros(len(scores), dtype=np.bool_)
    # An answer need not repeat its question, so a memory also passes by the one before it.
    pair = candidates.around[:, REACH - 1 : REACH + 1]
    shared = signals.share(signals.matched[pair] & subject) / signals.share(np.array([subject]))
    passes = (
        shared >= ENOUGH_WORDS
        if signals.meaning is None
        else signals.meaning[pair] + WORD_BONUS * shared >= ENOUGH
    )
    return np.asarray(passes.any(axis=1) & (scores >= scores.max() - SCORE_MARGIN))
