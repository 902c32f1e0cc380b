"""Checks the saved weights and the cut-off on a model-labelled chat between a user and an assistant."""

import tomllib
import uuid
from datetime import timedelta
from pathlib import Path

from django.utils import timezone

from benchmarks.briefing.briefed import briefing_for
from benchmarks.recall.locomo import Conversation, Question
from kairo_core.models import Persona
from memory.capture import Utterance
from memory.recall import rank

SET = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
PLEASANTRIES = ("Hi!", "Hello! How can I help you today?", "Thanks, that helps.", "You're welcome. Any time!")


def conversation() -> Conversation:
    utterances, questions = [], []
    for number, fact in enumerate(SET["fact"]):
        thread, began = uuid.uuid4(), timezone.now() - timedelta(days=20 * number)
        for position, text in enumerate([*PLEASANTRIES[:2], fact["says"], fact["answer"], *PLEASANTRIES[2:]]):
            label, speaker = f"{number}:{position}", ("user", "assistant")[position % 2]
            utterances.append(Utterance(label, thread, position, speaker, text, began, label))
        for key, category, position in (
            ("asked", "user's fact", 2),
            ("answer_asked", "assistant's answer", 3),
        ):
            questions += [
                Question(text, category, frozenset([f"{number}:{position}"])) for text in fact.get(key, [])
            ]
    return Conversation(utterances, questions)


def check(persona: Persona, questions: list[Question]) -> str:
    first = in_three = brought = 0
    for question in questions:
        hits = rank(persona, question.text).hits
        found = [hit.external_id in question.evidence for hit in hits]
        first, in_three = first + any(found[:1]), in_three + any(found[:3])
        brought += any(hit.relevant and hit.external_id in question.evidence for hit in hits)
    disturbed = sum(bool(briefing_for(persona, text)(None)) for text in SET["chatter"])
    return (
        f"of {len(questions)} questions the evidence is first for {first}, in the top three for {in_three}, "
        f"and passes the cut-off for {brought}; "
        f"{disturbed} of {len(SET['chatter'])} unrelated messages bring anything"
    )
