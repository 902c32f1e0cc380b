"""One call of consolidation: some memories are read, and what the model finds in them is written."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, tzinfo
from typing import Any, ClassVar

from django.db.models import QuerySet
from django.utils import timezone

from kairo_core.errors import Invalid
from kairo_core.models import Persona
from memory.consolidation.backlog import cleared
from memory.consolidation.model import Answer, Item, Model, read_answer, schema_of
from memory.consolidation.prompt_lines import Page
from memory.enclosures import enclose
from memory.models import Actor, Memory, Suggestion, current
from memory.records import likeness
from memory.records.drafts import Draft
from memory.records.suggestions import decide, suggest
from memory.records.writer import Writer, writing
from memory.sight import Sight

REJECTED = "rejected"


@dataclass(frozen=True, slots=True)
class Mind:
    """A persona with its bound model. With `auto`, what it finds needs no decision."""

    persona: Persona
    model: Model
    zone: tzinfo = UTC
    auto: bool = False

    def page(self, instructions: str) -> Page:
        return Page(self.model.room_beside(instructions), self.zone)

    def propose(self, draft: Draft, replaces: Memory | None = None) -> str:
        """Suggests a memory, and returns what became of it. Nothing that the owner wrote is replaced unasked."""
        action = Suggestion.Action.REVISE if replaces else Suggestion.Action.ADD
        try:
            suggestion = suggest(self.persona, draft, action=action, target=replaces)
        except Invalid:
            return REJECTED
        if suggestion.status != Suggestion.Status.PENDING:
            return "known"
        if not self.auto or self._displaces_the_owner(draft, replaces):
            return "suggestions"
        decide(suggestion, Actor.SYSTEM, accept=True)
        return f"{draft.kind}s"

    def _displaces_the_owner(self, draft: Draft, replaces: Memory | None) -> bool:
        if replaces:
            return replaces.created_by == Actor.OWNER or replaces.in_frame
        new = draft.as_memory(Actor.SYSTEM, timezone.now())
        enclose(self.persona, new)
        return any(
            old.created_by == Actor.OWNER and not likeness.repeats(old, new, draft.details)
            for old in likeness.rivals(self.persona, new)
        )


class Stage(ABC):
    """`memories` are those of the waiting ones that fit in one call. A call reads from one enclosure."""

    LISTS: ClassVar[dict[str, type[Item]]]
    INSTRUCTIONS: ClassVar[str]
    # What the outcome calls the memories that were read.
    READS: ClassVar[str]

    def __init__(self, mind: Mind, waiting: Sequence[Memory]) -> None:
        self.mind, self.page = mind, mind.page(self.INSTRUCTIONS)
        self.sight = Sight(waiting[0].enclosure)
        waiting = [memory for memory in waiting if memory.enclosure == self.sight.inside]
        self.memories = self.lay_out(waiting) or list(waiting[:1])

    @property
    def peers(self) -> QuerySet[Memory]:
        """What it may show beside them. The model may replace any, so none is of another enclosure, or general."""
        return cleared(self.mind.persona, self.sight).filter(enclosure=self.sight.inside)

    @abstractmethod
    def lay_out(self, waiting: Sequence[Memory]) -> list[Memory]:
        """Fills the page, and returns the waiting memories that are on it."""

    @abstractmethod
    def write(self, writer: Writer, items: Sequence[Item]) -> Iterator[str]:
        """Yields a word for what became of each item."""

    def schema(self) -> dict[str, Any]:
        return schema_of(self.LISTS)

    def ask(self) -> Answer:
        model = self.mind.model
        found = model.ask(self.schema(), self.INSTRUCTIONS, str(self.page), most_tokens=model.reply_tokens)
        return read_answer(found, self.LISTS)

    def run(self) -> Counter[str]:
        """Writes all or nothing. If what the model saw has changed meanwhile, that is nothing."""
        answer = self.ask()
        with writing(self.mind.persona, Actor.SYSTEM) as writer:
            unread = Memory.objects.filter(pk__in=[memory.pk for memory in self.memories], processed_at=None)
            if unread.count() < len(self.memories) or not unchanged(self.page.shown):
                return Counter()
            counts = Counter(self.write(writer, answer.items))
            unread.update(processed_at=writer.now)
        return counts + Counter({self.READS: len(self.memories), "malformed": answer.malformed})


def unchanged(shown: Iterable[Memory]) -> bool:
    """Whether none of them was forgotten, corrected, erased or moved since it was read."""
    before = {(memory.pk, memory.text, memory.enclosure) for memory in shown}
    rows = Memory.objects.filter(current(), pk__in=[pk for pk, *_ in before])
    return set(rows.values_list("pk", "text", "enclosure")) == before
