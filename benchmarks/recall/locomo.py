"""Reads LoCoMo (Maharana et al., 2024), whose authors labelled each question's evidence."""

import json
import re
import uuid
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from memory.capture import Utterance

CATEGORIES = {1: "multi-hop", 2: "temporal", 3: "inference", 4: "single-hop"}  # 5 has no answer to find
# The labels hold ids that are joined, padded with zeros, given a stray colon, or written as a range.
_EVIDENCE = re.compile(r"D[: ]?(\d+):(\d+)(?:\s*-\s*D\1:(\d+))?")


@dataclass(frozen=True)
class Question:
    text: str
    category: str
    evidence: frozenset[str]  # external ids


@dataclass(frozen=True)
class Conversation:
    utterances: list[Utterance]
    questions: list[Question]


def read_locomo(path: Path) -> list[Conversation]:
    return [_conversation(sample) for sample in json.loads(path.read_text())]


def _conversation(sample: dict[str, Any]) -> Conversation:
    sessions = sample["conversation"]
    utterances = []
    for name in filter(re.compile(r"session_\d+").fullmatch, sessions):
        began = datetime.strptime(sessions[f"{name}_date_time"], "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
        thread = uuid.uuid4()
        for position, turn in enumerate(sessions[name]):
            text = turn["text"] + (f" [photo: {turn['blip_caption']}]" if turn.get("blip_caption") else "")
            label, said_at = turn["dia_id"], began + timedelta(seconds=position)
            utterances.append(Utterance(label, thread, position, turn["speaker"], text, said_at, label))
    known = {utterance.origin for utterance in utterances}
    questions = [
        Question(item["question"], CATEGORIES[item["category"]], evidence)
        for item in sample["qa"]
        if item["category"] in CATEGORIES and (evidence := _evidence(item["evidence"]) & known)
    ]
    return Conversation(utterances, questions)


def _evidence(labels: list[str]) -> frozenset[str]:
    ids: set[str] = set()
    for session, first, last in _EVIDENCE.findall(";".join(labels)):
        ids.update(f"D{int(session)}:{turn}" for turn in range(int(first), int(last or first) + 1))
    return frozenset(ids)
