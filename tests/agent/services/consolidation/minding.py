"""Consolidation with a plain function as the model."""

import json
from collections import Counter
from datetime import timedelta
from uuid import uuid4

from django.utils import timezone

from agent.services.jobs import worker
from memory.capture import Utterance, capture
from memory.consolidation.model import Model
from memory.consolidation.process import next_stage
from memory.consolidation.stage import Mind
from memory.models import Actor, Memory, current
from memory.records.actions import record
from memory.records.drafts import Draft
from tests.model_server import says


def ago(days):
    return timezone.now() - timedelta(days=days)


def fact(quote, text, **more):
    return {"quote": quote, "text": text, **more}


def finds(**lists):
    return says(json.dumps(lists))


def hear(persona, text, at=None, *, speaker="user", imported=False, thread=None, position=0):
    origin = f"message:{uuid4()}"
    said = Utterance(
        origin, thread or uuid4(), position, speaker, text, at or timezone.now(), imported=imported
    )
    capture(persona, [said])
    return origin


def keep(persona, kind, text, at=None, by=Actor.PERSONA, **details):
    return record(persona, Draft(kind=kind, text=text, said_at=at, details=details), by).memory


def held(persona, kind):
    return sorted(Memory.objects.filter(current(), persona=persona, kind=kind).values_list("text", flat=True))


def run_jobs():
    while worker.run_next():
        pass


class Scripted:
    def __init__(self, persona):
        self.persona, self.auto, self.small, self.room = persona, False, False, 6000
        self.prompts, self.schemas = [], []

    def answering(self, *answers):
        """An answer may be a function, which runs while the model is thinking."""
        waiting = list(answers)

        def ask(schema, instructions, data, *, most_tokens):
            self.prompts.append(data)
            self.schemas.append(schema)
            self.instructions = instructions
            answer = waiting.pop(0) if waiting else {name: [] for name in schema["properties"]}
            return answer() if callable(answer) else answer

        return Mind(self.persona, Model(ask, self.room, 3000, self.small), auto=self.auto)

    def process(self, *answers, imported=False):
        mind, counts = self.answering(*answers), Counter()
        while stage := next_stage(mind, timezone.now() if imported else None):
            counts += stage.run()
        return counts

    def learn(self, message, text, at=None, imported=False, **more):
        origin = hear(self.persona, message, at, imported=imported)
        self.process({"facts": [fact(message, text, **more)]}, imported=imported)
        return origin

    @property
    def notes(self):
        return held(self.persona, "note")
