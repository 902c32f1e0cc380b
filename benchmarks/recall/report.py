"""Cross-validates by conversation, through `rank` itself, and prints recall@10 by category."""

import json
import sqlite3
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from statistics import mean
from unittest.mock import patch

from django.test import override_settings

from benchmarks.briefing import invented
from benchmarks.peers.mem0 import launch
from benchmarks.peers.process import Contender
from benchmarks.recall import assistant
from benchmarks.recall.beam import FITTED, read_beam
from benchmarks.recall.examples import Example, examples, store
from benchmarks.recall.fit import fit
from benchmarks.recall.locomo import CATEGORIES, Conversation, read_locomo
from kairo_core.models import Persona
from kairo_core.text.words import content_words
from memory.embedding import Embedder, get_embedder
from memory.recall import rank, scorer

FOLDS = 5
TOP = 10
REPEATS = 2  # chats with an assistant have fewer questions, and are what Kairo is for
LOOSE = 0.3  # each conversation is also learnt with this share standing alone, to teach the worth of a note

Ranker = Callable[[str], set[str | None]]
Shares = list[tuple[str, float]]  # of one conversation: each question's category, and its evidence found


def report(path: Path, git: Path | None, *, write: bool, with_mem0: int) -> None:
    embedder = get_embedder(await_download=True)
    embedder.embed = cache(embedder.embed)  # each question is asked several times
    stored = [(store(f"locomo-{number}", each), each) for number, each in enumerate(read_locomo(path))]
    chats = {f"beam-{number}": read_beam(git, number) for number in FITTED} if git else {}
    chats["languages"] = invented.across_languages("tuning")
    others = [(store(slug, each), each) for slug, each in chats.items()]

    rows = {"BM25": [_ask(_bm25(each), each) for _, each in stored]}
    with override_settings(KAIRO_EMBEDDER=""):
        rows["Kairo, words alone"], words = _cross_validate("words", stored, others[:-1], None)
    rows["Kairo"], vectors = _cross_validate("vectors", stored, others, embedder)
    _print_table(rows, len(stored))
    if compared := [each for _, each in stored[:with_mem0]]:
        with tempfile.TemporaryDirectory() as folder, launch.mem0(Path(folder)) as peer:
            theirs = [_ask(_mem0(peer, str(number), each), each) for number, each in enumerate(compared)]
        _print_table({launch.NAME: theirs, **rows}, len(compared))
    if write:
        _save({"vectors": fit(vectors), "words": fit(words)})
    chat = assistant.conversation()
    persona = store("assistant", chat)
    print("\nUser and assistant, vectors:", assistant.check(persona, chat.questions))
    with override_settings(KAIRO_EMBEDDER=""):
        print("User and assistant, words:", assistant.check(persona, chat.questions))


def _cross_validate(
    name: str,
    stored: list[tuple[Persona, Conversation]],
    others: list[tuple[Persona, Conversation]],
    embedder: Embedder | None,
) -> tuple[list[Shares], list[Example]]:
    lessons = [examples(*each, embedder) + examples(*each, embedder, loose=LOOSE) for each in stored]
    always = REPEATS * [one for each in others for one in examples(*each, embedder)]
    shares: list[Shares] = [[] for _ in stored]
    for fold in range(FOLDS):
        network = fit(
            always + [one for number, each in enumerate(lessons) if number % FOLDS != fold for one in each]
        )
        with patch.object(scorer, "networks", return_value={name: network}):
            shares[fold::FOLDS] = [_ask(_kairo(persona), each) for persona, each in stored[fold::FOLDS]]
    return shares, always + [one for each in lessons for one in each]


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


def _mem0(peer: Contender, user: str, conversation: Conversation) -> Ranker:
    """With the speaker's name in the text, as BM25 has it."""
    for said in conversation.utterances:
        peer.call("add", user=user, text=f"{said.speaker}: {said.text}", label=said.external_id)
    if not peer.call("keyword_hits", user=user, query=conversation.utterances[0].text).value:
        raise SystemExit("mem0's keyword search found nothing, so the comparison would be unfair.")
    return lambda question: set(peer.call("search", user=user, query=question, limit=TOP).value)


def _ask(ranker: Ranker, conversation: Conversation) -> Shares:
    return [
        (question.category, len(question.evidence & ranker(question.text)) / len(question.evidence))
        for question in conversation.questions
    ]


def _print_table(rows: dict[str, list[Shares]], conversations: int) -> None:
    columns = (*CATEGORIES.values(), "all")
    print(
        f"\nThe first {conversations} conversations, {sum(map(len, rows['BM25'][:conversations]))} questions\n"
    )
    print(f"| recall@{TOP} | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 1)}")
    for name, shares in rows.items():
        asked = [one for each in shares[:conversations] for one in each]
        cells = ([share for category, share in asked if column in (category, "all")] for column in columns)
        print(
            f"| {name} | {' | '.join(f'{100 * mean(cell):.1f}' if cell else '' for cell in cells)} |",
            flush=True,
        )


def _save(networks: dict[str, scorer.Network]) -> None:
    saved = {name: vars(network) for name, network in networks.items()}
    text = json.dumps(
        saved, default=lambda array: array.astype(float).round(4).tolist(), separators=(",", ":")
    )
    scorer.WEIGHTS.write_text(text + "\n")
    scorer.networks.cache_clear()
