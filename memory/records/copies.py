"""Memory's copies of globally authored frame fields. A field is named here by an opaque slot."""

from collections.abc import Iterable

from kairo_core.db.batches import batched
from memory.capture import from_origins
from memory.models import Actor, Change, Memory
from memory.records.actions import retire
from memory.records.drafts import Draft
from memory.records.writer import Writer, writing


def mirror(writer: Writer, slot: str, draft: Draft | None, *, in_frame: bool, undone: bool) -> None:
    """Makes the slot hold a copy of `draft`, or none. If what it held was `undone`, that is set aside.

    A field that was evicted lives on, and leaves its slot: the next field of that key may say something else.
    """
    held = list(Memory.objects.filter(persona=writer.persona, slot__gt="", slot=slot, superseded_at=None))
    copy = _copy_of(writer, slot, draft, held) if draft else None
    if copy and (copy.in_frame != in_frame or copy.superseded_at or copy.replaced):
        action = Change.Action.RESTORED if copy.superseded_at else None
        copy.in_frame, copy.superseded_at, copy.superseded_by, copy.replaced = in_frame, None, None, False
        copy.slot = slot if in_frame else ""
        writer.save(copy, action)
    # A forgotten copy stays as it is, so that recovering it restores it whole.
    for old in (old for old in held if old != copy and old.is_current and old.in_frame):
        if undone:
            old.replaced, old.in_frame = True, False
            writer.save(old, None)
        else:
            retire(writer, old, copy)


def follow(writer: Writer, origins: Iterable[str], *, aside: bool) -> None:
    """For the copies of fields that a turn wrote. One that comes back is overtaken, unless its field comes back too."""
    for some in batched(origins):
        for copy in (
            from_origins(writer.persona, some).filter(in_frame=False, replaced=not aside).exclude(slot="")
        ):
            copy.replaced, copy.superseded_at = aside, copy.superseded_at or (None if aside else writer.now)
            writer.save(copy, None)


def link(copy: Memory, text: str, origin: str) -> Memory:
    """For a copy that the owner revised, once its field has followed."""
    with writing(copy.persona, Actor.OWNER) as writer:
        copy.text, copy.origin = text, "" if from_origins(copy.persona, [origin]).exists() else origin
        writer.save(copy, None)
        return copy


def _copy_of(writer: Writer, slot: str, draft: Draft, held: list[Memory]) -> Memory:
    """A field that the owner recovered has no evidence of its own, and keeps the copy that it had."""
    same = (old for old in held if old.is_current and old.text == draft.text and not draft.derived_from)
    if copy := from_origins(writer.persona, [draft.origin]).first() or next(same, None):
        return copy
    copy = draft.as_memory(writer.by, writer.now)
    copy.slot, copy.in_frame = slot, True
    writer.add([copy])
    return copy
