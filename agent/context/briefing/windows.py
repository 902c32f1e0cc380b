"""The part of a long text that bears on a question."""

import re

from kairo_core.text.words import terms

# A sentence, or a stretch of one that has no end in sight.
_STRETCH = re.compile(r".{1,200}?(?:[.!?](?=\s)|[\n。！？]|\Z)|.{1,200}\s|.{1,200}", re.DOTALL)
# A text that is at most this much too long is shown whole.
LEEWAY = 1.25
# A window at least this long also has some of what leads up to its place.
ROOMY_CHARS = 400
LONGEST_WORD = 20


def window(body: str, place: int, size: int) -> str:
    """About `size` characters from `place`, in whole words, with a mark where it was cut."""
    if len(body) <= LEEWAY * size:
        return body
    start = max(min(place - (size // 4 if size >= ROOMY_CHARS else 0), len(body) - size), 0)
    end = start + size
    if start and start != place and (space := body.find(" ", start, min(start + LONGEST_WORD, place))) >= 0:
        start = space
    if end < len(body) and (space := body.rfind(" ", end - LONGEST_WORD, end)) >= 0:
        end = space
    return "…" * bool(start) + body[start:end].strip() + "…" * (end < len(body))


def densest(body: str, wanted: frozenset[str]) -> int:
    """Where the sentence with the most of the wanted words starts."""
    best = max(
        _STRETCH.finditer(body), key=lambda part: len(wanted.intersection(terms(part[0]))), default=None
    )
    return best.start() if best else 0
