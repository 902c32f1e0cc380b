"""The cut-off. A ranking always has a best row; this decides whether a row is worth a place in a prompt."""

import re

import numpy as np

from kairo_core.text.words import is_bigram, terms
from memory.embedding.model import Vector
from memory.recall.candidates import REACH, Candidates, closeness
from memory.recall.catalogue import Catalogue, Mask
from memory.recall.query import Query
from memory.recall.results import Shelf
from memory.recall.signals import Signals

# Words that make a message polite, or make it a question, and are never its subject.
SMALL_TALK = frozenset(
    terms("""
    hi hello hey hiya yo morning afternoon evening night goodnight bye goodbye later soon see thanks thank thx
    cheers welcome please sorry ok okay alright yes yeah yep nope sure right good great nice cool fine awesome
    perfect lol haha wow oh hmm well really today tonight day going go get got sounds makes sense lot thing
    something anything tell told say said mention remember recall remind know think help want need like
    talk give call one back continue time never mind
    """)
)
# What a memory needs, of its cosine plus a bonus for the share of the subject's words that it has. A question
# about the user or about what was said can be answered only from memory, so there a weaker match will do.
ENOUGH, ENOUGH_IF_PERSONAL = 0.40, 0.27
WORD_BONUS = 0.25
# And what it needs of that share alone, where there are no vectors.
ENOUGH_WORDS, ENOUGH_WORDS_IF_PERSONAL = 0.45, 0.20
# A document has many words for a question to meet by chance, and a stray passage limits what a turn may author.
# There a request for advice is not about the user, though it says "I".
ENOUGH_IN_A_DOCUMENT, ENOUGH_WORDS_IN_A_DOCUMENT = 0.31, 0.30
_ADVICE = re.compile(
    r"\b(?:how (?:do|can) I|should I|(?:can|could) you (?:help|write|give))\b", re.IGNORECASE
)
PERIOD_SHARE = 0.25  # having been said at the time that is asked about counts as this share
# A term that no memory has weighs little if it is a bigram, since most bigrams straddle two words, or if it is
# in an update, whose new words are its point. An update needs the fact that it replaces.
UNKNOWN_TERM = 0.15
_UPDATE = re.compile(
    r"\b(?:(?:i|we|my|our|is|are)\b[^.!\n]{0,60}\b(?:now|these days|any ?more|no longer|instead)"
    r"|(?:my|our)(?: \S+){1,3} (?:is|are)|(?:i|we)\S*(?: \S+)? (?:chang|replac|renam|switch|mov)ed"
    r"|remember that|forget (?:that|what|about))\b|^\W*(?:actually|correction|update)\b",
    re.IGNORECASE,
)
# How far behind the best score a memory may be: on its own match, and on a neighbour's.
MARGIN, NEIGHBOUR_MARGIN = 5.0, 2.0


def relevant(
    catalogue: Catalogue, query: Query, signals: Signals, candidates: Candidates, scores: Vector, shelf: Shelf
) -> Mask:
    subject = np.array([term not in SMALL_TALK for term in query.terms], dtype=np.bool_)
    if not subject.any() and not query.personal:
        return np.zeros(len(scores), dtype=np.bool_)
    update = shelf != Shelf.DOCUMENTS and "?" not in query.gist and _UPDATE.search(query.gist) is not None
    excused = np.array([update or is_bigram(term) for term in query.terms], dtype=np.bool_)
    weights = signals.weights * subject if subject.any() else signals.weights
    weights = weights * np.where((signals.counts == 0) & excused, UNKNOWN_TERM, 1)
    exchange = candidates.around[:, REACH - 1 : REACH + 2]
    shared = signals.unpack(signals.matched[exchange]) @ weights / max(float(weights.sum()), 1e-6)
    if query.period and query.personal:
        shared += PERIOD_SHARE * (closeness(catalogue.memories["time"][exchange], query) == 1)
    enough, enough_words = _needed(query, shelf, update=update)
    passes = shared >= enough_words
    if signals.meaning is not None:
        match = signals.meaning[exchange] + WORD_BONUS * shared
        close = match >= (enough if subject.any() else ENOUGH)
        if signals.legible:
            passes = close | (passes & signals.waiting[catalogue.memories["first"][exchange]])
        else:
            passes |= close & (shared > 0)
    # An answer need not repeat its question, so a high-ranking memory also passes by one next to it.
    behind = scores.max() - scores
    return np.asarray(
        (passes[:, 1] & (behind <= MARGIN)) | (passes.any(axis=1) & (behind <= NEIGHBOUR_MARGIN))
    )


def _needed(query: Query, shelf: Shelf, *, update: bool) -> tuple[float, float]:
    """The match that is enough with vectors, and the share of words that is enough without."""
    if not query.personal:
        return ENOUGH, ENOUGH_WORDS_IF_PERSONAL if update else ENOUGH_WORDS
    if shelf != Shelf.DOCUMENTS:
        return ENOUGH_IF_PERSONAL, ENOUGH_WORDS_IF_PERSONAL
    if _ADVICE.search(query.gist):
        return ENOUGH, ENOUGH_WORDS
    return ENOUGH_IN_A_DOCUMENT, ENOUGH_WORDS_IN_A_DOCUMENT
