"""How a new memory stands to those that are there: it repeats one, competes with one, or was settled already."""

from collections.abc import Iterable, Mapping
from typing import Any

from django.db.models import Q

from kairo_core.models import Persona
from kairo_core.text.quotes import holds_quote
from memory.models import USER, Kind, Memory, Source
from memory.records.details import parse
from memory.records.wording import same_name, same_words

CLAIMS = (Kind.NOTE, Kind.BELIEF)


def alike(persona: Persona, memory: Memory) -> list[Memory]:
    """The others of its enclosure with its words or its slot, newest first. Each half has its own partial index."""
    own = Memory.objects.filter(persona=persona)
    worded = own.filter(fingerprint=memory.fingerprint) if memory.fingerprint else own.none()
    slotted = own.filter(slot__gt="", slot=memory.slot, superseded_at=None) if memory.slot else own.none()
    found = Memory.objects.filter(Q(pk__in=worded.values("pk")) | Q(pk__in=slotted.values("pk")))
    return [
        old
        for old in found.order_by("-pk")
        if old.pk != memory.pk
        and old.enclosure == memory.enclosure
        and (_same_words(old, memory) or _same_slot(old, memory))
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


def same_subject(first: Mapping[str, Any], second: Mapping[str, Any], text: str) -> bool:
    """Whether a text is about the same with either's details. Two people may each be "allergic to nuts".

    No subject means the user, unless the text itself names the other's.
    """
    subjects = [details.get("subject", "") for details in (first, second)]
    named = not all(subjects) and holds_quote(text, "".join(subjects))
    triggers = [set(details.get("triggers", ())) for details in (first, second)]
    return (
        (named or same_name(*(subject or USER for subject in subjects)))
        and same_name(first.get("entity", ""), second.get("entity", ""))
        and not (all(triggers) and triggers[0].isdisjoint(triggers[1]))
    )


def _same_words(old: Memory, new: Memory) -> bool:
    return (
        new.fingerprint is not None
        and old.fingerprint == new.fingerprint
        and same_words(old.text, new.text)
        and same_subject(old.details, new.details, new.text)
    )


def _same_slot(old: Memory, new: Memory) -> bool:
    if not new.slot or old.slot != new.slot:
        return False
    if new.source_type == Source.FRAME:  # Its slot is its field's, and owes nothing to its details.
        return True
    first, second = (parse(memory.kind, memory.details).slot for memory in (old, new))
    return bool(first) and len(first) == len(second) and all(map(same_name, first, second))
