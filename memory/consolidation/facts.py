"""Keeps a quoted fact as a note: once, with every message that said it, and never against the owner's word."""

from collections.abc import Iterator, Sequence
from typing import Literal

from django.db.models import Q
from pydantic import Field

from kairo_core.text.quotes import holds_quote
from kairo_core.text.words import terms
from memory.consolidation import support
from memory.consolidation.model import Item
from memory.models import USER, Actor, Kind, Memory, Source
from memory.records.actions import Effect, record, retire
from memory.records.drafts import Draft
from memory.records.writer import Writer

# A shorter quote, such as a bare name, may well be in a message that says something else.
TELLING_QUOTE = 10
COUNTED_AS = {
    Effect.ADDED: "notes",
    Effect.REINFORCED: "reinforced",
    Effect.OUTDATED: "outdated",
    Effect.UNCHANGED: "known",
}


class Quoted(Item):
    quote: str = Field(min_length=1)
    text: str = Field(min_length=1)


class Fact(Quoted):
    type: Literal["fact", "decision", "insight"] = "fact"
    subject: str = Field("", max_length=200)
    attribute: str = Field("", max_length=200)
    replaces: int = 0


class Notebook:
    """The notes that one batch of messages may touch, as they were before it. Make it under the stack's lock."""

    def __init__(
        self, writer: Writer, messages: Sequence[Memory], known: Sequence[Memory], quotes: Sequence[str]
    ) -> None:
        self.writer, self.messages = writer, messages
        own = Memory.objects.filter(persona=writer.persona)
        times = [message.said_at for message in messages]
        self.drawn = list(own.filter(kind__in=(Kind.NOTE, Kind.BELIEF, Kind.GOAL), said_at__in=times))
        taken_back = Q(forgotten_at__isnull=False) | Q(superseded_by__created_by=Actor.OWNER)
        quoted = Q(
            details__quote__in=[quote + end for quote in map(_bare, quotes) for end in ("", ".", "!", "。")]
        )
        # What was taken back comes first, so that it is the one that a new wording is taken for.
        notes = own.filter(kind=Kind.NOTE)
        self.notes = [*notes.filter(taken_back), *known, *notes.filter(quoted)]

    def sources(self, quote: str) -> list[Memory]:
        stating = [message for message in self.messages if support.states(message.text, quote)]
        return stating if len(quote) >= TELLING_QUOTE else stating[:1]

    def keep(self, fact: Fact, sources: Sequence[Memory], replaced: Memory | None) -> Iterator[str]:
        """Yields what became of the fact, for each message."""
        for message in sources:
            if self._was_drawn(fact, message):
                yield COUNTED_AS[Effect.UNCHANGED]
                continue
            recorded = record(self.writer.persona, self._draft(fact, message), self.writer.by)
            if replaced and recorded.outcome is Effect.ADDED:
                self._keep_the_later(replaced, recorded.memory)
            yield COUNTED_AS[recorded.outcome]

    def _was_drawn(self, fact: Fact, message: Memory) -> bool:
        """Whether these words of the message are in a memory already, as when the persona kept them at once."""
        quotes = (old.details.get("quote", "") for old in self.drawn if message.origin in old.derived_from)
        return any(holds_quote(quote, fact.quote) or holds_quote(fact.quote, quote) for quote in quotes)

    def _draft(self, fact: Fact, message: Memory) -> Draft:
        subject = _subject(fact, message)
        text, details = fact.text, {"type": fact.type, "subject": subject, "attribute": fact.attribute}
        if same := self._said_before(fact, subject):
            text, details = same.text, same.details
        return Draft(
            kind=Kind.NOTE,
            text=text,
            details={**details, "quote": fact.quote},
            said_at=message.said_at,
            source_type=Source.CONSOLIDATION,
            derived_from=[message.origin or message.ref],
            subject_ids=[subject] if subject else [],
        )

    def _said_before(self, fact: Fact, subject: str) -> Memory | None:
        """The note that says this in other words. A model seldom words a fact the same way twice."""
        words = _words(fact.text)
        alike = [
            note
            for note in self.notes
            if note.details["subject"].casefold() in (subject.casefold(), subject.casefold() or USER)
            and support.agree(note.text, fact.text)
            and (_words(note.text) == words or _same_quote(note, fact))
        ]
        return max(alike, key=lambda note: len(set(_words(note.text)) & set(words)), default=None)

    def _keep_the_later(self, old: Memory, new: Memory) -> None:
        old, new = self.writer.fresh(old), self.writer.fresh(new)
        if old.is_current and new.is_current and not old.in_frame:
            earlier, later = sorted((old, new), key=lambda note: note.last_said_at)
            retire(self.writer, earlier, later)


def _subject(fact: Fact, message: Memory) -> str:
    """Empty for the user."""
    subject = fact.subject if _words(fact.subject) else message.speaker[:200]
    return "" if subject == USER else subject


def _words(text: str) -> list[str]:
    return [term for term in terms(text) if term != USER]


def _same_quote(note: Memory, fact: Fact) -> bool:
    same = (
        len(fact.quote) >= TELLING_QUOTE
        and _bare(note.details["quote"]).casefold() == _bare(fact.quote).casefold()
    )
    return same and support.support(fact.text, note.text) > 0


def _bare(quote: str) -> str:
    return quote.rstrip(".!。")
