"""Copies beliefs and playbooks from one persona to another, to which the first is an outside entity."""

from collections.abc import Iterable
from dataclasses import dataclass

from kairo_core.errors import Refused
from kairo_core.models import Persona
from memory.models import Actor, Kind, Memory, Source
from memory.privacy import PRIVATE_DETAILS, visible_to
from memory.records.actions import record
from memory.records.drafts import Draft
from memory.records.sharing import share

TRANSFERABLE = (Kind.BELIEF, Kind.PLAYBOOK)


@dataclass(frozen=True, slots=True)
class Transferred:
    memory: Memory
    # None if it was withheld, and `reason` then says why.
    copy: Memory | None
    reason: str = ""


def entity_of(persona: Persona) -> str:
    """Its name in other personas' grants, provenance and trust."""
    return f"persona:{persona.slug}"


def receiver_for(giver: Persona, slug: str) -> Persona:
    others = Persona.objects.filter(owner_id=giver.owner_id).exclude(pk=giver.pk)
    if receiver := others.filter(slug=slug.removeprefix("persona:")).first():
        return receiver
    raise Refused(f"The owner has no other persona {slug!r}.")


def transfer(memories: Iterable[Memory], to: Persona, by: Actor, *, grant: bool = False) -> list[Transferred]:
    """`grant` first lets the receiver read each. It never stands in for a subject's consent."""
    chosen = list(memories)
    if any(memory.persona_id == to.pk or memory.persona.owner_id != to.owner_id for memory in chosen):
        raise Refused("A transfer goes to another persona of the same owner.")
    return [_transfer(memory, to, by, grant) for memory in chosen]


def _transfer(memory: Memory, to: Persona, by: Actor, grant: bool) -> Transferred:
    if reason := _obstacle(memory):
        return Transferred(memory, None, reason)
    readable = visible_to(memory.persona, entity_of(to)).filter(pk=memory.pk)
    if grant and not readable.exists():
        share(memory, by, access_grants=[*Memory.objects.get(pk=memory.pk).access_grants, entity_of(to)])
    if shown := readable.first():
        return Transferred(
            memory, record(to, _copy_of(shown), by if by == Actor.OWNER else Actor.OUTSIDE).memory
        )
    return Transferred(memory, None, f"It is not granted to {entity_of(to)}.")


def _obstacle(memory: Memory) -> str:
    if memory.kind not in TRANSFERABLE:
        return "Only beliefs and playbooks are transferred."
    if not memory.is_current:
        return "It is forgotten or superseded."
    if set(memory.subject_ids) - set(memory.consent_grants):
        return "Someone whom it is about has not consented."
    return ""


def _copy_of(memory: Memory) -> Draft:
    """The receiver may not pass it on, and a second transfer changes nothing."""
    source = f"transfer:{memory.uid}"
    return Draft(
        kind=Kind(memory.kind),
        text=memory.text,
        details={name: value for name, value in memory.details.items() if name not in PRIVATE_DETAILS},
        said_at=memory.last_said_at,
        confidence=memory.confidence,
        source_type=Source.TRANSFER,
        source_entity=entity_of(memory.persona),
        derived_from=[source],
        origin=source,
        subject_ids=memory.subject_ids,
        consent_grants=memory.consent_grants,
        access_grants=[],
    )
