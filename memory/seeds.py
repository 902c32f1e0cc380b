"""The few beliefs that a persona starts with. They are marked as seeds, and can be revised like any other."""

from kairo_core.models import Persona
from memory import trust
from memory.models import Actor, Kind, Source
from memory.records.drafts import Draft
from memory.records.writer import writing

SEED_CONFIDENCE = 0.7
SEED_BELIEFS = (
    "Saying that I do not know is better than inventing an answer.",
    "A belief should give way when the evidence goes against it.",
    "What I am told in confidence is not mine to pass on.",
)


def seed(persona: Persona, *, beliefs: bool = True) -> None:
    trust.seed(persona)
    drafts = [
        Draft(
            kind=Kind.BELIEF,
            text=text,
            details={"scope": "self"},
            confidence=SEED_CONFIDENCE,
            source_type=Source.SEED,
        )
        for text in (SEED_BELIEFS if beliefs else ())
    ]
    with writing(persona, Actor.SYSTEM) as writer:
        writer.add([draft.as_memory(writer.by, writer.now) for draft in drafts])
