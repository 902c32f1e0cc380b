"""Messages and recalled memories as the lines that `memory.currency` judges."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from uuid import UUID

from agent.models import Message
from archive.models import Entry
from kairo_core.db.batches import batched
from kairo_core.models import Persona
from memory.currency import Currency, Line, Verdict, Voice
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


def verdicts_on(persona: Persona, hits: Sequence[Hit], currency: Currency) -> dict[UUID, Verdict]:
    """Each hit is judged with all the text that it carries. One that was erased meanwhile has no verdict."""
    if not (hits and currency.has_doubts):
        return dict.fromkeys((hit.id for hit in hits), Verdict())
    memories = Memory.objects.filter(persona=persona).in_bulk({hit.id for hit in hits}, field_name="uid")
    texts: dict[UUID, dict[str, None]] = {}
    for hit in hits:
        if hit.id in memories:
            texts.setdefault(hit.id, {})[hit.before + hit.text + hit.after] = None
    lines = lines_of((memories[uid], "\n".join(parts)) for uid, parts in texts.items())
    return dict(zip(texts, map(currency.judge, lines), strict=True))


def current_hits(persona: Persona, hits: Sequence[Hit], currency: Currency) -> list[Hit]:
    verdicts = verdicts_on(persona, hits, currency)
    shown = (hit for hit in hits if hit.id in verdicts and verdicts[hit.id].is_shown)
    return [replace(hit, text=verdicts[hit.id].marked(hit.text)) for hit in shown]


def current_texts(memories: Iterable[Memory], currency: Currency) -> list[tuple[Memory, str]]:
    whole = [(memory, memory.full_text) for memory in memories if currency.sight.admits(memory.enclosure)]
    if not currency.has_doubts:
        return whole
    shown = map(currency.shown, lines_of(whole))
    return [(memory, text) for (memory, _), text in zip(whole, shown, strict=True) if text is not None]
