"""The one way to write memories: under the stack's lock, with the indexes and the audit trail kept in step."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from kairo_core.errors import Conflict
from kairo_core.models import Persona
from kairo_core.process.workers import wake
from memory import search_index
from memory.capture import epoch_at, epochs_of
from memory.enclosures import enclose
from memory.models import PAGE, Actor, Change, Epoch, Memory, Reader, Stack, Suggestion
from memory.privacy import readers_of
from memory.records.derived import derive

EMBED = "memory.tasks.embed_backlog"

# Is shown each memory just before it is added or changed.
watcher: ContextVar[Callable[[Memory], None]] = ContextVar("watcher", default=lambda _: None)


class Writer:
    def __init__(self, persona: Persona, by: Actor, version: int) -> None:
        self.persona, self.by, self.version = persona, by, version
        self.now = timezone.now()

    @cached_property
    def epochs(self) -> list[Epoch]:
        return epochs_of(self.persona)

    def fresh(self, memory: Memory) -> Memory:
        """The memory as it is now that the lock is held."""
        if memory.kind == PAGE:
            raise Conflict("This is a page of a document, and goes only with its document.")
        if found := Memory.objects.filter(persona=self.persona, pk=memory.pk).first():
            return found
        raise Conflict("This memory has been erased.")

    def add(self, memories: Sequence[Memory]) -> None:
        for memory in memories:
            watcher.get()(memory)
            memory.persona = self.persona
            memory.epoch = memory.epoch or epoch_at(self.epochs, memory.said_at)
            enclose(self.persona, memory)
            derive(memory)
        Memory.objects.bulk_create(memories, batch_size=500)
        Reader.objects.bulk_create(reader for memory in memories for reader in readers_of(memory))
        search_index.index(self.persona.pk, memories, self.version)
        self._announce()
        transaction.on_commit(lambda: wake(EMBED))

    def save(self, memory: Memory, action: Change.Action | None) -> None:
        """Stores a memory that `fresh` gave, or that was read under this lock."""
        watcher.get()(memory)
        row = Memory.objects.filter(pk=memory.pk)
        indexed = row.values_list("text", "gloss").get()
        derive(memory)
        if reworded := indexed != (memory.text, memory.gloss):
            search_index.unindex(self.persona.pk, row, self.version)
        memory.save()
        if reworded:
            search_index.index(self.persona.pk, [memory], self.version)
            transaction.on_commit(lambda: wake(EMBED))
        else:
            search_index.announce(row, self.version)
        if action:
            Change.objects.create(persona=self.persona, memory=memory, action=action, by=self.by, at=self.now)
        if not memory.is_current:
            self.dismiss(Suggestion.objects.filter(target=memory))
        self._announce()

    def dismiss(self, moot: QuerySet[Suggestion]) -> None:
        """Those of them that wait. Nobody judged them, so the trust in their sources stays as it is."""
        moot.filter(status=Suggestion.Status.PENDING).update(
            status=Suggestion.Status.DISMISSED, decided_by=Actor.SYSTEM, decided_at=self.now
        )

    def regrant(self, memory: Memory) -> None:
        """After a change to who may read it."""
        memory.readers.all().delete()
        Reader.objects.bulk_create(readers_of(memory))

    def _announce(self) -> None:
        """Open chats then look again at their standing memory, and at what is current."""
        Stack.objects.filter(persona=self.persona).update(corrected=self.version)


@contextmanager
def writing(persona: Persona, by: Actor) -> Iterator[Writer]:
    """It may be nested. A transaction that also holds the ledger's lock takes that one first."""
    with transaction.atomic():
        yield Writer(persona, by, search_index.next_version(persona.pk))
