"""Changing who may read a memory."""

from collections.abc import Sequence

from memory import privacy
from memory.models import Actor, Change, Memory, Reader
from memory.provenance import citing, versions_of
from memory.records.writer import Writer, writing


def share(
    memory: Memory,
    by: Actor,
    *,
    access_grants: Sequence[str] | None = None,
    subject_ids: Sequence[str] | None = None,
    consent_grants: Sequence[str] | None = None,
) -> Memory:
    """Sets the grants that are given. A narrowing reaches what was derived from the memory; a widening does not."""
    given = {"access_grants": access_grants, "subject_ids": subject_ids, "consent_grants": consent_grants}
    with writing(memory.persona, by) as writer:
        memory = writer.fresh(memory)
        before = privacy.audience(memory)
        wanted = {name: sorted(set(names)) for name, names in given.items() if names is not None}
        if all(sorted(getattr(memory, name)) == names for name, names in wanted.items()):
            return memory
        for name, names in wanted.items():
            setattr(memory, name, names)
        _store(writer, memory)
        if privacy.common(before, privacy.audience(memory)) != before:
            _narrow_derived(writer, memory)
        return memory


def _store(writer: Writer, memory: Memory) -> None:
    writer.save(memory, Change.Action.SHARED)
    writer.regrant(memory)


def _narrow_derived(writer: Writer, source: Memory) -> None:
    """Only a memory with readers can lose one, so the search for references stays small."""
    readable = Memory.objects.filter(pk__in=Reader.objects.filter(persona=writer.persona).values("memory"))
    for version in versions_of(source):
        for memory in citing(readable.exclude(pk=source.pk), version):
            before = privacy.audience(memory)
            privacy.inherit(memory, [source], stated=True)
            if privacy.audience(memory) != before:
                _store(writer, memory)
                _narrow_derived(writer, memory)
