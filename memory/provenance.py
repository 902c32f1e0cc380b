"""Walks from a memory back to the words that it came from.

`memory:<id>` names another memory, and `message:<id>` a message, whose raw memory has its words. Other
references are annotations: they say where something came from, and lead nowhere.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from uuid import UUID

from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast, Concat

from kairo_core.db.batches import batched
from kairo_core.errors import Invalid
from kairo_core.models import Persona
from memory.capture import from_origins
from memory.models import Memory

MOST_LINKS = 400


@dataclass(frozen=True, slots=True)
class Link:
    child: str
    source: str


@dataclass(frozen=True, slots=True)
class Lineage:
    """`memories` starts with the one that was asked about. A reference that is no memory's is in `loose`."""

    memories: list[Memory]
    links: list[Link]
    loose: list[str]
    complete: bool


def refs_of(memory: Memory) -> list[str]:
    return list(dict.fromkeys([*memory.derived_from, *memory.source_episodes]))


def resolve(persona: Persona, refs: Iterable[str]) -> dict[str, Memory]:
    found: dict[str, Memory] = {}
    for batch in batched(refs):
        uids = [uid for ref in batch if (uid := uid_in(ref))]
        found |= {memory.ref: memory for memory in Memory.objects.filter(persona=persona, uid__in=uids)}
        found |= {memory.origin: memory for memory in from_origins(persona, batch)}
    return found


def check_cited(persona: Persona, **fields: Iterable[str]) -> None:
    """Refuses a reference to a memory that the persona does not have, and names its field."""
    for field, refs in fields.items():
        cited = {ref for ref in refs if ref.startswith("memory:")}
        if unknown := sorted(cited - resolve(persona, cited).keys()):
            raise Invalid({field: [f"This persona has no {ref}." for ref in unknown]})


def uid_in(ref: str, kind: str = "memory") -> UUID | None:
    with suppress(ValueError):
        return UUID(ref.removeprefix(f"{kind}:")) if ref.startswith(f"{kind}:") else None
    return None


def sources_of(persona: Persona, memory: Memory) -> list[Memory]:
    """A message that is not captured yet stands in as a private source."""
    refs = refs_of(memory)
    found = resolve(persona, refs)
    return [found.get(ref) or Memory() for ref in refs if ref in found or ref.startswith("message:")]


def versions_of(memory: Memory) -> list[Memory]:
    """The memory, the one that it is a revision of, and so on back."""
    versions, front = [], [memory]
    while front:
        versions += front
        cited = {ref for version in front for ref in version.derived_from}
        earlier = Memory.objects.filter(superseded_by__in=front)
        front = [version for version in earlier if version.ref in cited and version not in versions]
    return versions


def citing(memories: QuerySet[Memory], source: Memory) -> list[Memory]:
    """Those of `memories` that name the source directly. It reads every one of them, so keep them few."""
    cited = memories.annotate(
        refs=Concat(Cast("derived_from", TextField()), Cast("source_episodes", TextField()))
    )
    names = filter(None, (source.ref, source.origin))
    return list(dict.fromkeys(memory for ref in names for memory in cited.filter(refs__contains=f'"{ref}"')))


def lineage(memory: Memory) -> Lineage:
    seen, front = {memory.pk: memory}, [memory]
    links: list[Link] = []
    loose: list[str] = []
    complete = True
    while front and complete:
        cited = [(child, ref) for child in front for ref in refs_of(child)]
        complete = len(links) + len(cited) <= MOST_LINKS
        cited = cited[: MOST_LINKS - len(links)]
        found, front = resolve(memory.persona, (ref for _, ref in cited)), []
        for child, ref in cited:
            source = found.get(ref)
            links.append(Link(child.ref, source.ref if source else ref))
            if source is None:
                loose.append(ref)
            elif source.pk not in seen:
                seen[source.pk] = source
                front.append(source)
    return Lineage(list(seen.values()), links, list(dict.fromkeys(loose)), complete)
