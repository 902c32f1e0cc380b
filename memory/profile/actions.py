"""Adding to the profile and removing from it. An entry is corrected, recovered and erased like any other note."""

from kairo_core.errors import Conflict
from kairo_core.limits import within
from kairo_core.models import Persona
from memory.models import Actor, Change, Kind, Lasting, Memory, Source
from memory.profile.sentences import LONGEST_SENTENCE
from memory.records.actions import record
from memory.records.drafts import Draft
from memory.records.writer import Writer, writing


def add_entry(persona: Persona, text: str, sort: Lasting) -> Memory:
    draft = Draft(kind=Kind.NOTE, text=within(text, LONGEST_SENTENCE, "An entry of the profile"))
    with writing(persona, Actor.OWNER) as writer:
        return _enter(writer, draft, sort)


def keep_sentence(writer: Writer, message: Memory, sentence: str, sort: Lasting) -> Memory:
    """Nothing changes if these words were removed, corrected or forgotten after the message was sent."""
    draft = Draft(
        kind=Kind.NOTE,
        text=sentence,
        said_at=message.said_at,
        source_type=Source.IMPORT if message.source_type == Source.IMPORT else Source.CONSOLIDATION,
        derived_from=[message.origin],
    )
    return _enter(writer, draft, sort)


def remove_entry(entry: Memory) -> Memory:
    """Withdraws it alone. Forgetting would also take the message, which may be about much else."""
    with writing(entry.persona, Actor.OWNER) as writer:
        entry = writer.fresh(entry)
        if not entry.lasting:
            raise Conflict("This memory is not in the profile.")
        if not entry.forgotten_at:
            entry.forgotten_at, entry.forgotten_by = writer.now, Actor.SYSTEM
            writer.save(entry, Change.Action.FORGOTTEN)
        return entry


def _enter(writer: Writer, draft: Draft, sort: Lasting) -> Memory:
    note = record(writer.persona, draft, writer.by).memory
    if note.is_current and note.lasting != sort and (not note.lasting or writer.by == Actor.OWNER):
        note.lasting = sort
        writer.save(note, None)
    return note
