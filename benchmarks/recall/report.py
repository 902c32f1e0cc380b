"""Cross-validates by conversation, through `rank` itself, and prints recall@10 by category."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from pathlib import Path
from statistics import mean
from unittest.mock import patch

from django.test import override_settings

from benchmarks.recall import assistant
from benchmarks.recall.examples import Example, examples, store
from benchmarks.recall.fit import fit
from benchmarks.recall.locomo import CATEGORIES, Conversation, read_locomo
from kairo_core.models import Persona
from kairo_core.words import content_words
from memory.embedding import Embedder, get_embedder
from memory.recall import rank, scorer

FOLDS = 5
TOP = 10
LOOSE = 0.3  # each conversation is also learnt with this share standing alone, to teach the worth of a note

Ranker = Callable[[str], set[str | None]]
Shares = dict[str, list[float]]


def report(path: Path, *, write: bool) -> None:
    embedder = get_embedder(await_download=True)
    embedder.embed = cache(embedder.embed)  # each question is asked several times
    stored = [(store(f"locomo-{number}", each), each) for number, each in enumerate(read_locomo(path))]
    print(f"| recall@{TOP} | {' | '.join(CATEGORIES.values())} | all |\n|{'---|' * (len(CATEGORIES) + 2)}")
    plain: Shares = defaultdict(list)
    for _, conversation in stored:
        _ask(_bm25(conversation), conversation, plain)
    _print_row("BM25", plain)
    with override_settings(KAIRO_EMBEDDER=""):
        words = _cross_validate("words", stored, None)
    vectors = _cross_validate("vectors", stored, embedder)
    if write:
        _save({"vectors": fit(vectors), "words": fit(words)})
    chat = assistant.conversation()
    persona = store("assistant", chat)
    print("\nUser and assistant, vectors:", assistant.check(persona, chat.questions))
    with override_settings(KAIRO_EMBEDDER=""):
        print("User and assistant, words:", assistant.check(persona, chat.questions))


def _cross_validate(
    name: str, stored: list[tuple[Persona, Conversation]], embedder: Embedder | None
) -> list[Example]:
    lessons = [examples(*each, embedder) + examples(*each, embedder, loose=LOOSE) for each in stored]
    shares: Shares = defaultdict(list)
    for fold in range(FOLDS):
        network = fit([one for number, each in enumerate(lessons) if number % FOLDS != fold for one in each])
        with patch.object(scorer, "networks", return_value={name: network}):
            for persona, conversation in stored[fold::FOLDS]:
                _ask(_kairo(persona), conversation, shares)
    _print_row(f"Kairo, {name}", shares)
    return [one for each in lessons for one in each]


def _kairo(persona: Persona) -> Ranker:
    return lambda question: {hit.external_id for hit in rank(persona, question, limit=TOP).hits}


def _bm25(conversation: Conversation) -> Ranker:
    """SQLite's own BM25, with stemming, without stop words, and with the speaker's name in the text."""
    database = sqlite3.connect(":memory:")
    database.execute("CREATE VIRTUAL TABLE said USING fts5(id UNINDEXED, text, tokenize=porter)")
    rows = [(said.external_id, f"{said.speaker} {said.text}") for said in conversation.utterances]
    database.executemany("INSERT INTO said VALUES (?, ?)", rows)

    def best(question: str) -> set[str | None]:
        words = " OR ".join(f'"{word}"' for word in content_words(question))
        found = database.execute("SELECT id FROM said(?) ORDER BY rank LIMIT ?", (words, TOP))
        return {label for (label,) in found}

    return best


def _ask(ranker: Ranker, conversation: Conversation, shares: Shares) -> None:
    for question in conversation.questions:
        share = len(question.evidence & ranker(question.text)) / len(question.evidence)
        shares[question.category].append(share)
        shares["all"].append(share)


def _print_row(name: str, shares: Shares) -> None:
    cells = (f"{100 * mean(shares[category]):.1f}" for category in (*CATEGORIES.values(), "all"))
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def _save(networks: dict[str, scorer.Network]) -> None:
    saved = {name: vars(network) for name, network in networks.items()}
    text = json.dumps(
        saved, default=lambda array: array.astype(float).round(4).tolist(), separators=(",", ":")
    )
    scorer.WEIGHTS.write_text(text + "\n")
    scorer.networks.cache_clear()
