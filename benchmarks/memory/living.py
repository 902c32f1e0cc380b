"""Kairo's side: lives the years with a moved clock, and then loads and examines what is left."""

from datetime import datetime, timedelta
from typing import Any

import time_machine

from agent.services.accounts.users import add_user
from benchmarks.memory import life
from kairo_core.models import Persona
from memory.health.checkup import examine
from memory.loading.load import load
from memory.models import Actor, Kind, Memory
from memory.privacy import visible_to
from memory.records.actions import record
from memory.records.drafts import Draft
from memory.records.forgetting import candidates
from memory.records.writer import writing

MONTHS_IN = {"month": 1, "quarter": 3, "year": 12, "decade": 120}
# Consolidation is taken to lag, so that the last periods have only their lower summaries.
LAG_MONTHS = {"month": 0, "quarter": 3, "year": 12, "decade": 12}
NOWHERE = "memory:00000000-0000-4000-8000-000000000000"


class Life:
    def __init__(self) -> None:
        self.persona = Persona.objects.first() or add_user("benchmark").personas.get()

    def live(self, size: int) -> int:
        persona = self.persona
        for number, entries in enumerate(life.months(size), 1):
            with time_machine.travel(life.STARTS[number]), writing(persona, Actor.PERSONA) as writer:
                drafts = [*map(_draft, entries), *_summaries(number)]
                writer.add([draft.as_memory(writer.by, writer.now) for draft in drafts])
        for draft in (
            Draft(kind=Kind.BELIEF, text="The river path is safe at night.", said_at=life.STARTS[30]),
            Draft(kind=Kind.BELIEF, text="The river path is dangerous at night.", said_at=life.STARTS[200]),
            Draft(kind=Kind.NOTE, text="A lost source.", derived_from=[NOWHERE], said_at=life.STARTS[90]),
        ):
            record(persona, draft, Actor.OWNER)
        return Memory.objects.count()

    def load(self, budget: int) -> int:
        return len(load(visible_to(self.persona), budget, life.END).items)

    def fading(self) -> int:
        return len(candidates(visible_to(self.persona), 50, life.END))

    def loaded(self, budget: int) -> dict[str, bool]:
        loaded = load(visible_to(self.persona), budget, life.END)
        summaries = Memory.objects.filter(kind=Kind.SUMMARY, uid__in=[item.id for item in loaded.items])
        periods = [(summary.details["start"], summary.details["end"]) for summary in summaries]
        days = [start.date().isoformat() for start in life.STARTS[:-1]]
        covers = [sum(start <= day <= end for start, end in periods) for day in days]
        return {
            "The protected episode from the first month loads": life.TREASURED in loaded.text,
            "One loaded summary stands for each old month": set(covers[:-12]) == {1},
            "The text is within the budget": loaded.tokens <= budget,
        }

    def examined(self) -> dict[str, bool]:
        found = examine(self.persona)
        broken, clashing = found["broken_provenance"].cases, found["contradictory_beliefs"].cases
        rivals = {memory.ref for memory in Memory.objects.filter(text__startswith="The river path")}
        return {
            "The doctor finds the broken link, and no other": [case[1] for case in broken] == [NOWHERE],
            "The doctor finds the contradiction, and no other": list(map(set, clashing)) == [rivals],
        }


def _draft(entry: life.Entry) -> Draft:
    given: dict[str, Any] = {
        name: getattr(entry, name) for name in ("kind", "text", "details", "confidence", "protected")
    }
    return Draft(**given, said_at=entry.at)


def _summaries(months_lived: int) -> list[Draft]:
    ends = {scope: months_lived - lag for scope, lag in LAG_MONTHS.items()}
    return [
        _summary(scope, life.STARTS[ends[scope] - length], life.STARTS[ends[scope]])
        for scope, length in MONTHS_IN.items()
        if ends[scope] > 0 and ends[scope] % length == 0
    ]


def _summary(scope: str, start: datetime, after: datetime) -> Draft:
    period = {"scope": scope, "start": start.date(), "end": (after - timedelta(days=1)).date()}
    text = f"A {scope} of repairs and plans, with old friends close by and more time spent out of doors."
    return Draft(kind=Kind.SUMMARY, text=text, details=period)
