"""Keeps text from outside in its place: inside Kairo's markers, and within a budget."""

import re
from collections.abc import Iterable

from agent.prompts.parts import Contribution
from frames.rules.vocabulary import Source
from kairo_core.words import estimate_tokens

# Kairo's own markers, and the control tokens of chat templates, which servers read out of plain text.
_FORGERY = re.compile(
    r"<(?=[\s\u200b-\u200f\u2060\ufeff/]*kairo[\s\u200b-\u200f\u2060\ufeff]*:|[|\uff5c]|/?(?:start|end)_of_turn>)",
    re.IGNORECASE,
)
_OMISSION = "\n[… {:,} characters left out …]\n"


def defused(text: str) -> str:
    return _FORGERY.sub("\u2039", text) if "<" in text else text


def one_line(text: str) -> str:
    return " ".join(defused(text).split())


def item(label: str, text: str) -> str:
    """A list item whose further lines are indented, so that none of them can pass for another item."""
    return f"- {one_line(label)}: " + "\n  ".join(defused(text).splitlines()) + "\n"


def excerpt(text: str, tokens: int) -> str:
    """The text if it fits, or else its start and its end around a mark."""
    kept, shown = len(text), text
    while kept and (size := estimate_tokens(shown)) > tokens:
        kept = int(kept * max(tokens, 0) / size * 0.95)
        start, end = text[: kept - kept // 3], text[len(text) - kept // 3 :]
        shown = start + _OMISSION.format(len(text) - kept) + end
    return shown


def marked(tag: str, text: str) -> str:
    return f"<kairo:{tag}>\n{defused(text)}\n</kairo:{tag}>"


def section(
    name: str, authority: Source, lead: str, items: Iterable[tuple[str, str]], budget: int
) -> Contribution | None:
    """A marked list of as many items as fit, in their order. Each is a reference and a line from `item`."""
    opening, closing = (
        f"\n\n<kairo:{name}>\n{lead}\n" if lead else f"\n\n<kairo:{name}>\n",
        f"</kairo:{name}>",
    )
    refs, lines = [], []
    for ref, line in items:
        if (tokens := estimate_tokens(line)) <= budget:
            budget -= tokens
            refs.append(ref)
            lines.append(line)
    return Contribution(name, authority, (opening, *lines, closing), tuple(refs)) if lines else None
