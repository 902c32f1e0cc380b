"""What an outside entity may read. The owner and the persona see everything."""

from collections.abc import Iterable

from django.db.models import QuerySet

from kairo_core.models import Persona
from memory.models import PAGE, Memory, Reader, current
from memory.sight import GENERAL

EVERYONE = "*"
GRANTS = ("access_grants", "subject_ids", "consent_grants")
# Details that hold other records' words, which may have other grants.
PRIVATE_DETAILS = ("quote", "history", "supersedes")


def visible_to(persona: Persona, entity: str = "") -> QuerySet[Memory]:
    """The one queryset behind recall, load, lists, MCP and transfer. With no entity, the owner's view."""
    return shown_to(Memory.objects.filter(persona=persona), entity)


def shown_to(memories: QuerySet[Memory], entity: str) -> QuerySet[Memory]:
    if not entity:
        return memories.exclude(kind=PAGE)
    granted = Reader.objects.filter(entity__in=(entity, EVERYONE)).values("memory")
    return memories.filter(current(), GENERAL.condition, pk__in=granted)


def audience(memory: Memory) -> set[str]:
    """Those whom its grants name, provided that each of its subjects has consented."""
    return set(memory.access_grants) if set(memory.subject_ids) <= set(memory.consent_grants) else set()


def readers_of(memory: Memory) -> list[Reader]:
    return [
        Reader(persona_id=memory.persona_id, memory=memory, entity=entity)
        for entity in sorted(audience(memory))
    ]


def common(first: set[str], second: set[str]) -> set[str]:
    if EVERYONE in first or EVERYONE in second:
        return second if EVERYONE in first and EVERYONE not in second else first
    return first & second


def inherit(memory: Memory, sources: Iterable[Memory], *, stated: bool) -> None:
    """Gives a derived memory the strictest grants of its sources, and of its own if those were `stated`."""
    grants = set(memory.access_grants) if stated else None
    subjects = set(memory.subject_ids)
    withheld = subjects - set(memory.consent_grants)
    for source in sources:
        grants = set(source.access_grants) if grants is None else common(grants, set(source.access_grants))
        subjects |= set(source.subject_ids)
        withheld |= set(source.subject_ids) - set(source.consent_grants)
    memory.access_grants, memory.subject_ids = sorted(grants or ()), sorted(subjects)
    memory.consent_grants = sorted((subjects | set(memory.consent_grants)) - withheld)
