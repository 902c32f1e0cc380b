"""Reads the 500K tier of BEAM (Tavakoli et al., 2025) from its git directory. Its authors labelled the evidence."""

import json
import subprocess
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from benchmarks.recall.locomo import Conversation, Question
from memory.capture import Utterance

FITTED = (2, 3, 4, 7, 10, 11, 12, 14, 16, 19, 20, 22, 25, 27, 29, 32, 34, 35)
HELD_OUT = (6, 9, 13, 18, 23, 30)


def read_beam(git: Path, number: int) -> Conversation:
    def read(name: str) -> Any:
        return json.loads(
            subprocess.check_output(["git", "--git-dir", git, "show", f"HEAD:chats/500K/{number}/{name}"])
        )

    utterances, began = [], datetime(2024, 1, 1, tzinfo=UTC)
    for batch in read("chat.json"):
        messages, thread = [message for turn in batch["turns"] for message in turn], uuid.uuid4()
        anchors = [message["time_anchor"] for message in messages if message.get("time_anchor")]
        began = (
            datetime.strptime(anchors[0], "%B-%d-%Y").replace(tzinfo=UTC) if anchors else began + timedelta(1)
        )
        for position, message in enumerate(messages):
            # What follows the arrows is the generator's own bookkeeping.
            label, text = str(message["id"]), message["content"].partition("->->")[0].strip()
            said_at = began + timedelta(seconds=position)
            utterances.append(Utterance(label, thread, position, message["role"], text, said_at, label))

    known = {utterance.origin for utterance in utterances}
    questions = [
        Question(item["question"], category, evidence)
        for category, items in read("probing_questions/probing_questions.json").items()
        for item in items
        if (evidence := frozenset(_ids(item.get("source_chat_ids"))) & known)
    ]
    return Conversation(utterances, questions)


def _ids(labels: Any) -> Iterator[str]:
    if isinstance(labels, dict | list):
        for part in labels.values() if isinstance(labels, dict) else labels:
            yield from _ids(part)
    else:
        yield str(labels)
