"""Short ways to fill a persona's memory, and to look into it."""

from datetime import timedelta

from django.utils import timezone

from memory.models import Actor, Memory, current
from memory.recall import rank
from memory.records.actions import record
from memory.records.drafts import Draft
from memory.records.writer import writing


def ago(days):
    return timezone.now() - timedelta(days=days)


class Stack:
    def __init__(self, persona):
        self.persona = persona

    def record(self, kind, text, by=Actor.PERSONA, **given):
        """What is not a draft's own field is a detail."""
        own = {name: given.pop(name) for name in list(given) if name in Draft.model_fields}
        return record(self.persona, Draft(kind=kind, text=text, details=given, **own), by)

    def add(self, kind, text, **given):
        return self.record(kind, text, **given).memory

    def fill(self, kind, texts, **given):
        with writing(self.persona, Actor.SYSTEM) as writer:
            writer.add(
                [Draft(kind=kind, text=text, **given).as_memory(writer.by, writer.now) for text in texts]
            )

    @property
    def all(self):
        return Memory.objects.filter(persona=self.persona)

    def current(self, kind):
        return list(self.all.filter(current(), kind=kind).order_by("pk").values_list("text", flat=True))

    def recalled(self, query):
        return {hit.text for hit in rank(self.persona, query).hits if hit.relevant}


def fresh(memory):
    return Memory.objects.get(pk=memory.pk)
