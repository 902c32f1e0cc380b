"""On a model-written year of one user's chats: its questions, facts in other languages, and unrelated questions."""

import tomllib
import uuid
from collections.abc import Iterable, Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.utils import timezone

from benchmarks.briefing.briefed import briefing_for
from benchmarks.reading.labelled import HELD_OUT, labelled
from benchmarks.recall.examples import store
from benchmarks.recall.locomo import Conversation
from kairo_core.models import Persona
from memory.capture import Utterance

YEAR, LANGUAGES = (
    tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text("utf-8"))
    for name in ("year", "languages")
)


def report() -> None:
    year = stored("year", YEAR["chats"])
    asked = [
        question for question in YEAR["questions"] if question.get("needs") and not question.get("before")
    ]
    shown = [words in briefing_for(year, each["text"])(None) for each in asked for words in each["needs"]]
    print(f"A year: {sum(shown)} of the {len(shown)} passages that {len(asked)} questions need")

    unrelated = [text for text, label in labelled(HELD_OUT, "needs") if label == "nothing"]
    disturbed = sum(bool(briefing_for(year, text)(None)) for text in unrelated)
    print(f"Unrelated: {disturbed} of {len(unrelated)} questions bring a memory")

    for name, facts in LANGUAGES.items():
        persona = stored(name.replace("_", "-"), [*YEAR["chats"], *told(facts)])
        briefings = [(fact["told"], briefing_for(persona, fact["asked"])) for fact in facts]
        usual, small = (sum(said in within(tokens) for said, within in briefings) for tokens in (None, 280))
        print(f"Languages, {name}: {usual} of {len(facts)} facts, and {small} in 280 tokens")


def told(facts: Sequence[dict[str, str]]) -> list[dict[str, Any]]:
    return [
        {"days_ago": 5 + 4 * number, "messages": [fact["told"], "OK."]} for number, fact in enumerate(facts)
    ]


def stored(slug: str, chats: Iterable[dict[str, Any]]) -> Persona:
    utterances = []
    for number, chat in enumerate(chats):
        thread, began = uuid.uuid4(), timezone.now() - timedelta(days=chat["days_ago"])
        for position, text in enumerate(chat["messages"]):
            speaker, said_at = ("user", "assistant")[position % 2], began + timedelta(seconds=position)
            utterances.append(Utterance(f"{number}:{position}", thread, position, speaker, text, said_at))
    return store(slug, Conversation(utterances, []), whole=True)
