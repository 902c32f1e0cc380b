"""Memory's copies of globally authored frame fields. A field is named here by an opaque slot."""

from memory.capture import from_origins
from memory.models import Actor, Change, Memory
from memory.records.actions import retire
from memory.records.drafts import Draft
from memory.records.writer import Writer, writing


def mirror(writer: Writer, slot: str, draft: Draft | None, *, in_frame: bool) -> None:
    """Makes the slot hold a copy of `draft`, or none. A field that was evicted lives on, out of the frame."""
    held = list(Memory.objects.filter(persona=writer.persona, slot__gt="", slot=slot, superseded_at=None))
    copy = _copy_of(writer, slot, draft, held) if draft else None
    if copy and (copy.in_frame != in_frame or copy.superseded_at):
        action = Change.Action.RESTORED if copy.superseded_at else None
        copy.in_frame, copy.superseded_at, copy.superseded_by = in_frame, None, None
        writer.save(copy, action)
    for old in held:
        # A forgotten copy stays as it is, so that recovering it restores it whole.
        if old != copy and old.is_current:
            retire(writer, old, copy)


def link(copy: Memory, text: str, origin: str) -> Memory:
    """For a copy that the owner revised, once its field has followed."""
    with writing(copy.persona, Actor.OWNER) as writer:
        copy.text, copy.origin = text, "" if from_origins(copy.persona, [origin]).exists() else origin
        writer.save(copy, None)
        return copy


def _copy_of(writer: Writer, slot: str, draft: Draft, held: list[Memory]) -> Memory:
    same = next((old for old in held if old.is_current and old.text == draft.text), None)
    if copy := same or from_origins(writer.persona, [draft.origin]).first():
        return copy
    copy = draft.as_memory(writer.by, writer.now)
    copy.slot = slot
    writer.add([copy])
    return copy
