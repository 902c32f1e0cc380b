"""A message counts as shown when 30 of its words, or all of a shorter one, stand in runs of six that only it has."""

import re
import sqlite3
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from statistics import mean, median

from agent.prompts.markers import fitting
from benchmarks.briefing.briefed import briefing_for
from benchmarks.peers.mem0 import launch
from benchmarks.peers.process import Contender
from benchmarks.recall.examples import store
from benchmarks.recall.locomo import Conversation
from kairo_core.text.words import content_words
from memory.passages import split

BUDGETS = (500, 1000, 2000, 4000)
RUN, ENOUGH_WORDS = 6, 30
MOST_PASSAGES = 200
# From a question to the text for each budget.
Briefer = Callable[[str], Callable[[int], str]]


def report(name: str, conversations: Sequence[Conversation], *, with_mem0: bool) -> None:
    rows: dict[str, list[list[tuple[float, int]]]] = {}
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        peer = stack.enter_context(launch.mem0(folder)) if with_mem0 else None
        for number, each in enumerate(conversations):
            persona = store(f"briefing-{name.lower()}-{number}", each, whole=True)
            briefers = {
                "BM25": _bm25(each),
                "Kairo": lambda question, persona=persona: briefing_for(persona, question),
            }
            if peer:
                briefers[launch.NAME] = _mem0(peer, str(number), each)
            for title, briefer in briefers.items():
                rows.setdefault(title, []).extend(measure(briefer, each, BUDGETS))

    print(f"\n{name}, {len(conversations)} conversations: % of the evidence shown (median characters)\n")
    print(f"| Tokens | {' | '.join(f'{budget:,}' for budget in BUDGETS)} |\n|{'---|' * (len(BUDGETS) + 1)}")
    for title, asked in rows.items():
        cells = (
            f"{100 * mean(share for share, _ in cell):.1f} ({median(size for _, size in cell):,.0f})"
            for cell in zip(*asked, strict=True)
        )
        print(f"| {title} | {' | '.join(cells)} |", flush=True)


def measure(
    briefer: Briefer, conversation: Conversation, budgets: Sequence[int]
) -> Iterator[list[tuple[float, int]]]:
    """For each question and budget, the share shown and the characters that it took."""
    runs = {said.origin: _runs(said.text) for said in conversation.utterances}
    holders = Counter(run for own in runs.values() for run in own)
    for question in conversation.questions:
        wanted = [
            {run for run in runs[label] if holders[run] == 1} or runs[label] for label in question.evidence
        ]
        texts = map(briefer(question.text), budgets)
        yield [
            (mean(_is_shown(own, words) for own in wanted), len(text))
            for text in texts
            for words in [_words(text)]
        ]


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))


def _runs(text: str) -> set[str]:
    words = _words(text).split()
    return {" ".join(words[at : at + RUN]) for at in range(max(len(words) - RUN + 1, 1))}


def _is_shown(runs: set[str], words: str) -> bool:
    return sum(run in words for run in runs) >= min(len(runs), ENOUGH_WORDS - RUN + 1)


def _passages(conversation: Conversation) -> list[str]:
    """Each with its date and speaker, as a model would need them."""
    return [
        f"{said.said_at:%Y-%m-%d} {said.speaker}: {said.text[start:end]}\n"
        for said in conversation.utterances
        for start, end in split(said.text)
    ]


def _best_first(passages: Iterable[str]) -> Callable[[int], str]:
    ranked = [(None, passage) for passage in passages]
    return lambda budget: "".join(passage for _, passage in fitting(ranked, budget))


def _bm25(conversation: Conversation) -> Briefer:
    database = sqlite3.connect(":memory:")
    database.execute("CREATE VIRTUAL TABLE said USING fts5(text, tokenize=porter)")
    database.executemany("INSERT INTO said VALUES (?)", zip(_passages(conversation)))

    def briefer(question: str) -> Callable[[int], str]:
        words = " OR ".join(f'"{word}"' for word in content_words(question))
        found = database.execute("SELECT text FROM said(?) ORDER BY rank LIMIT ?", (words, MOST_PASSAGES))
        return _best_first(text for (text,) in found)

    return briefer


def _mem0(peer: Contender, user: str, conversation: Conversation) -> Briefer:
    passages = _passages(conversation)
    for number, passage in enumerate(passages):
        peer.call("add", user=user, text=passage, label=str(number))
    return lambda question: _best_first(
        passages[int(label)]
        for label in peer.call("search", user=user, query=question, limit=MOST_PASSAGES).value
    )
