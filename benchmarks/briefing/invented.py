"""On a model-written year of one user's chats: its questions, facts in other languages, and unrelated questions."""

import tomllib
import uuid
from collections.abc import Iterable
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.utils import timezone

from benchmarks.briefing.briefed import briefing_for
from benchmarks.reading.labelled import HELD_OUT, labelled
from benchmarks.recall.examples import store
from benchmarks.recall.locomo import Conversation, Question
from memory.capture import Utterance

YEAR, LANGUAGES = (
    tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text("utf-8"))
    for name in ("year", "languages")
)
SMALL = 280  # what an embedded model gets


def report() -> None:
    year = store("year", Conversation(said(YEAR["chats"]), []), whole=True)
    asked = [
        question for question in YEAR["questions"] if question.get("needs") and not question.get("before")
    ]
    shown = [words in briefing_for(year, each["text"])(None) for each in asked for words in each["needs"]]
    print(f"A year: {sum(shown)} of the {len(shown)} passages that {len(asked)} questions need")

    unrelated = [text for text, label in labelled(HELD_OUT, "needs") if label == "nothing"]
    disturbed = sum(bool(briefing_for(year, text)(None)) for text in unrelated)
    print(f"Unrelated: {disturbed} of {len(unrelated)} questions bring a memory")

    for name, facts in LANGUAGES.items():
        persona = store(f"languages-{name}", across_languages(name), whole=True)
        briefings = [(fact["told"], briefing_for(persona, fact["asked"])) for fact in facts]
        usual, small = (sum(told in within(tokens) for told, within in briefings) for tokens in (None, SMALL))
        print(f"Languages, {name}: {usual} of {len(facts)} facts, and {small} in {SMALL} tokens")


def across_languages(name: str) -> Conversation:
    """Each fact is told in a chat of its own, among the year's."""
    facts = LANGUAGES[name]
    chats = [
        {"days_ago": 5 + 4 * number, "messages": [fact["told"], "OK."]} for number, fact in enumerate(facts)
    ]
    questions = [
        Question(fact["asked"], name, frozenset([f"{number}:0"])) for number, fact in enumerate(facts)
    ]
    return Conversation(said([*chats, *YEAR["chats"]]), questions)


def said(chats: Iterable[dict[str, Any]]) -> list[Utterance]:
    utterances = []
    for number, chat in enumerate(chats):
        thread, began = uuid.uuid4(), timezone.now() - timedelta(days=chat["days_ago"])
        for position, text in enumerate(chat["messages"]):
            label, speaker = f"{number}:{position}", ("user", "assistant")[position % 2]
            utterances.append(
                Utterance(label, thread, position, speaker, text, began + timedelta(seconds=position), label)
            )
    return utterances
