"""The owner's decisions about a memory. One about a field's copy reaches the field, in the same transaction."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from agent.services.corrections import correct_within
from agent.services.memories.field_copies import address_of, text_of, value_in
from frames.store.committed import newest
from kairo_core.db.connections import with_retries
from kairo_core.errors import Invalid
from kairo_core.ledger.book import Book, ledger
from kairo_core.models import Persona
from memory.models import Actor, Memory, Suggestion
from memory.records import actions, forgetting, suggestions

T = TypeVar("T")


def forget_memory(memory: Memory) -> Memory:
    return _decided(memory.persona, lambda book: _followed(book, forgetting.forget(memory, Actor.OWNER)))


def recover_memory(memory: Memory) -> Memory:
    return _decided(memory.persona, lambda book: _followed(book, forgetting.recover(memory, Actor.OWNER)))


def revise_memory(
    memory: Memory, text: str | None = None, details: Mapping[str, Any] | None = None
) -> Memory:
    if memory.in_frame and text is not None:
        key = address_of(memory).key
        if not (value := value_in(text.lstrip(), key).strip()):
            raise Invalid({"text": ["A field needs a value. To remove it, forget the memory."]})
        text = text_of(key, value)
    return _decided(
        memory.persona, lambda book: _followed(book, actions.revise(memory, Actor.OWNER, text, details))
    )


def decide_suggestion(suggestion: Suggestion, *, accept: bool) -> Suggestion:
    def decide(book: Book) -> Suggestion:
        decided = suggestions.decide(suggestion, Actor.OWNER, accept=accept)
        if decided.target and decided.outcome:
            _followed(book, decided.outcome)
        return decided

    return _decided(suggestion.persona, decide)


def _decided(persona: Persona, decide: Callable[[Book], T]) -> T:
    def commit() -> T:
        with ledger(persona) as book:
            return decide(book)

    return with_retries(commit)


def _followed(book: Book, memory: Memory) -> Memory:
    """Makes the frame agree with a copy that was forgotten, recovered or revised."""
    memory.refresh_from_db()
    if memory.in_frame:
        address = address_of(memory)
        field = newest(book.persona, book.head).snapshot.fields.get(address)
        value = value_in(memory.text, address.key)
        if memory.forgotten_at and field and field.value == value:
            correct_within(book, address, None, "Its memory was forgotten.")
        elif not memory.forgotten_at and (field is None or field.value != value):
            correct_within(book, address, value, "Its memory was corrected or recovered.")
    return memory
