"""Puts each memory in the enclosure of what it was made from. `memory.sight` says who sees it there."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from kairo_core.db.batches import BATCH, batched
from kairo_core.models import Persona
from memory.models import PAGE, Actor, Kind, Memory, Source, Stack, Suggestion
from memory.provenance import refs_of, resolve
from memory.search_index import announce

Enclosures = Mapping[str, UUID | None]

# That of a memory which draws on two. No chat is inside it.
NOWHERE = UUID(int=0)

_writing_in: ContextVar[UUID | None] = ContextVar("writing_in", default=None)


class _Row(NamedTuple):
    pk: int
    uid: UUID
    kind: str
    origin: str
    derived_from: list[str]
    source_episodes: list[str]
    created_by: str
    source_type: str
    confirmed_at: datetime | None
    enclosure: UUID | None

    @property
    def made_from(self) -> list[str]:
        """Without the messages that only said it again."""
        sources = self.derived_from
        if self.confirmed_at and all(ref.startswith("message:") for ref in sources):
            is_given = self.created_by == Actor.OWNER or self.source_type == Source.SEED
            sources = [] if is_given else sources[:1] if self.kind == Kind.NOTE else sources
        return [self.origin.partition("#")[0], *sources, *self.source_episodes]


@contextmanager
def within(enclosure: UUID | None) -> Iterator[None]:
    """What is written in the block is in this enclosure, whatever it cites."""
    token = _writing_in.set(enclosure)
    try:
        yield
    finally:
        _writing_in.reset(token)


def enclosure_for(persona: Persona, refs: Iterable[str]) -> UUID | None:
    """For something that is being written from these sources."""
    return _joined([_writing_in.get(), *(source.enclosure for source in resolve(persona, refs).values())])


def enclose(persona: Persona, memory: Memory) -> None:
    memory.enclosure = enclosure_for(persona, refs_of(memory))


def redraw(persona: Persona, said: Enclosures, version: int, opened: UUID | None = None) -> None:
    """Moves all that rests on `said`: messages and fields by reference, each with the enclosure that it is now in.

    It must name those of every enclosure, and those that have left one. Use it under the stack's lock.
    """
    own = Memory.objects.filter(persona=persona).exclude(kind=PAGE)
    known, moves = dict(said), defaultdict[UUID | None, list[int]](list)

    def placed(old: UUID | None, refs: Sequence[str]) -> UUID | None:
        """One whose sources were erased stays where it is, until that is opened."""
        is_reached = old == opened or any(ref in known for ref in refs)
        return _joined(map(known.get, refs)) if is_reached else old

    # One pass reaches all that is derived, since each is stored after what it was made from.
    for row in own.order_by("pk").values_list(*_Row._fields).iterator(BATCH):
        memory = _Row._make(row)
        old, new = memory.enclosure, placed(memory.enclosure, memory.made_from)
        if old or new:
            known[f"memory:{memory.uid}"] = new
        if new != old:
            moves[new].append(memory.pk)
    for enclosure, keys in moves.items():
        for some in batched(keys):
            Memory.objects.filter(pk__in=some).update(enclosure=enclosure)
            announce(Memory.objects.filter(pk__in=some), version)
    undecided = Suggestion.objects.filter(persona=persona).exclude(status=Suggestion.Status.ACCEPTED)
    for each in undecided.select_related("target"):
        refs = [each.draft.get("origin", "").partition("#")[0], *cited_by(each.draft, each.target)]
        if (new := placed(each.enclosure, refs)) != each.enclosure:
            undecided.filter(pk=each.pk).update(enclosure=new)
    Stack.objects.filter(persona=persona).update(corrected=version)


def cited_by(draft: Mapping[str, Sequence[str]], target: Memory | None) -> list[str]:
    """What a suggestion rests on."""
    return [
        *draft.get("derived_from", ()),
        *draft.get("source_episodes", ()),
        *([target.ref] if target else ()),
    ]


def _joined(enclosures: Iterable[UUID | None]) -> UUID | None:
    found = set(enclosures) - {None}
    return NOWHERE if len(found) > 1 else next(iter(found), None)
