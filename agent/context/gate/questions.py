"""Decides whether a message asks what was said before. It uses no model and no database."""

import re
from dataclasses import dataclass

from agent.context.gate.rules import ASIDE, ASKS, ASKS_SOMETHING_ELSE, MOVES_ON, NO_RECORD, REFERS, WONDERS
from agent.context.gate.spelling import plain, prose_of, sentences

# Only the start and the end of a long message are read. What lies between is pasted more often than typed.
READ_CHARS = 600
# A sentence may lean on those before it: "You named a book. It was about bees. Which one?"
MOST_SENTENCES = 3
MOST_BARE_WORDS = 25


@dataclass(frozen=True, slots=True)
class Asking:
    """The asking sentences and the rest of the message, both in plain spelling."""

    words: str
    start: int  # of the phrase that asks, in `words`
    end: int
    context: str
    span: tuple[int, int]  # of the sentences, in the message


def asking_in(message: str) -> Asking | None:
    found = [(span, plain(text)) for span, text in _sentences_read(message)]
    lines = [words if ASKS_SOMETHING_ELSE.search(words) is None else "" for _, words in found]
    for count in range(1, MOST_SENTENCES + 1):
        for first in range(len(found) - count + 1):
            last = first + count - 1
            if not all(lines[first : last + 1]):
                continue
            words = ASIDE.sub("", _joined(lines[first : last + 1]))
            if asks := ASKS.search(words) or _wonders_about_the_past(words, bare=count == len(found)):
                context = "".join(text for _, text in (*found[:first], *found[last + 1 :]))
                return Asking(words, *asks.span(), context, (found[first][0][0], found[last][0][1]))
    return None


def without_asking(message: str) -> str:
    """What a message tells, once its questions about the past are taken out."""
    for _ in range(MOST_SENTENCES):
        if (asking := asking_in(message)) is None:
            return message
        message = message[: asking.span[0]] + message[asking.span[1] :]
    return "" if asking_in(message) else message


def denies_a_record(reply: str) -> bool:
    """Whether a reply opens by saying that it has no record."""
    return NO_RECORD.search(plain(reply[: READ_CHARS // 3])) is not None


def _wonders_about_the_past(words: str, *, bare: bool) -> re.Match[str] | None:
    """Weaker evidence than a rule, so it counts only for a short message, taken whole."""
    if not bare or words.count(" ") > MOST_BARE_WORDS or MOVES_ON.search(words) or not WONDERS.search(words):
        return None
    return REFERS.search(words)


def _joined(lines: list[str]) -> str:
    return "".join(line if line.endswith("? ") else f"{line}, " for line in lines[:-1]) + lines[-1]


def _sentences_read(message: str) -> list[tuple[tuple[int, int], str]]:
    prose = prose_of(message)
    starts = (0,) if len(prose) <= 2 * READ_CHARS else (0, len(prose) - READ_CHARS)
    size = 2 * READ_CHARS // len(starts)
    return [
        ((start + found.start(), start + found.end()), found[0])
        for start in starts
        for found in sentences(prose[start : start + size])
    ]
