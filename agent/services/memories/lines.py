"""Messages and recalled memories as the lines that `memory.currency` judges."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from agent.models import Message
from archive.models import Entry
from kairo_core.db.batches import batched
from kairo_core.models import Persona
from memory.currency import Currency, Line, Voice
from memory.currency.lines import voice_of
from memory.models import Memory
from memory.provenance import uid_in
from memory.recall import Hit


def line_of_entry(entry: Entry, question: Entry | None) -> Line:
    line = Line(f"message:{entry.message}", entry.text.body, voice_of(entry.role), entry.at)
    return line.answering(f"message:{question.message}", question.text.body) if question else line


def lines_of(memories: Iterable[tuple[Memory, str]]) -> list[Line]:
    """Each memory with the part of its text that would be shown. An answer is read with its question."""
    lines = [Line.of(memory, text) for memory, text in memories]
    answers = [
        line.ref for line in lines if line.voice is Voice.RETELLING and line.ref.startswith("message:")
    ]
    questions = {}
    for refs in batched(answers):
        found = Message.objects.filter(uid__in=[uid_in(ref, "message") for ref in refs], parent__isnull=False)
        for uid, question, asked in found.values_list("uid", "parent__uid", "parent__text__body"):
            questions[f"message:{uid}"] = (f"message:{question}", asked)
    return [line.answering(*questions[line.ref]) if line.ref in questions else line for line in lines]


def current_hits(persona: Persona, hits: Sequence[Hit], currency: Currency) -> list[Hit]:
    if not (hits and currency.has_doubts):
        return list(hits)
    memories = Memory.objects.filter(persona=persona).in_bulk([hit.id for hit in hits], field_name="uid")
    kept = [hit for hit in hits if hit.id in memories]
    shown = map(currency.shown, lines_of((memories[hit.id], hit.text) for hit in kept))
    return [replace(hit, text=text) for hit, text in zip(kept, shown, strict=True) if text is not None]


def current_texts(memories: Iterable[Memory], currency: Currency) -> list[tuple[Memory, str]]:
    whole = [(memory, memory.full_text) for memory in memories]
    if not currency.has_doubts:
        return whole
    shown = map(currency.shown, lines_of(whole))
    return [(memory, text) for (memory, _), text in zip(whole, shown, strict=True) if text is not None]
