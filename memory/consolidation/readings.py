"""Tells apart two facts that quote the same words: "I have a dog and a cat" states two."""

from collections.abc import Iterator, Set

from kairo_core.text.words import terms
from memory.consolidation import support
from memory.models import USER

# One wording has these and the next does not.
_GLUE = frozenset({"a", "an", "the", "am", "is", "are", USER})
_AROUND = ".,;:\"'“”‘’()。，"


def _taken(text: str, quote: str, context: Set[str] = frozenset()) -> set[str]:
    """What a fact's text takes from its quote, with its names and what it has of the terms in `context`."""
    named = set(_marks(" ".join(support.names(text))))
    return set(_marks(text)) & (set(_marks(quote)) | named | context)


def adds_to(old: str, new: str, quote: str, context: Set[str] = frozenset()) -> bool:
    """Whether `new` has something of what was said that `old` lacks."""
    return not _taken(new, quote, context) <= set(_marks(old))


def _marks(text: str) -> Iterator[str]:
    """Stems, stop words such as "before", and as they are written, words such as "B+" and "AbC"."""
    for word in (word.strip(_AROUND).removesuffix("'s").removesuffix("’s") for word in text.split()):
        if word and not (word.isalpha() and word[1:] == word[1:].lower() and word != "A"):
            yield word
        yield from (mark for mark in terms(word) or [word.casefold()] if mark and mark not in _GLUE)
