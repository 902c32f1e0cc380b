"""How a new memory stands to those that are there: it repeats one, competes with one, or was settled already."""

from collections.abc import Iterable

from django.db.models import Q

from kairo_core.models import Persona
from memory.models import Kind, Memory

CLAIMS = (Kind.NOTE, Kind.BELIEF)


def alike(persona: Persona, memory: Memory) -> list[Memory]:
    """The other memories with its words or its slot, newest first. Each half has its own partial index."""
    own = Memory.objects.filter(persona=persona)
    worded = own.filter(fingerprint=memory.fingerprint) if memory.fingerprint else own.none()
    slotted = own.filter(slot__gt="", slot=memory.slot, superseded_at=None) if memory.slot else own.none()
    found = Memory.objects.filter(Q(pk__in=worded.values("pk")) | Q(pk__in=slotted.values("pk")))
    return [
        old
        for old in found.order_by("-pk")
        if old.pk != memory.pk and (_same_words(old, memory) or (memory.slot and old.slot == memory.slot))
    ]


def rivals(persona: Persona, memory: Memory) -> list[Memory]:
    """The memories that cannot be current beside it."""
    return [old for old in alike(persona, memory) if old.is_current]


def settles(old: Memory, new: Memory) -> bool:
    """Whether `old` was taken back after `new` was said. Reprocessing must not undo that."""
    taken_back = old.forgotten_at or old.superseded_at
    if taken_back is None or new.said_at > taken_back:
        return False
    if old.forgotten_at or not _same_words(old, new):
        return bool(old.forgotten_at)
    corrected = old.superseded_by is not None and old.ref in old.superseded_by.derived_from
    return corrected or new.said_at <= old.last_said_at


def repeats(old: Memory, new: Memory, stated: Iterable[str]) -> bool:
    """Whether `new` has the same words, and nothing else in its `stated` details.

    A claim's labels may differ from one extraction to the next. A goal that is set again is active again.
    """
    compared = {"reason"} & set(stated) if new.kind in CLAIMS else {*stated, "status"}
    return _same_words(old, new) and all(old.details.get(name) == new.details.get(name) for name in compared)


def _same_words(old: Memory, new: Memory) -> bool:
    """Two people may each be "allergic to nuts"."""
    subjects = {memory.details.get("subject", "").casefold() for memory in (old, new)} - {""}
    return new.fingerprint is not None and old.fingerprint == new.fingerprint and len(subjects) < 2
