"""Custom instructions and saved memories, from their finding to the owner's decision."""

from collections.abc import Sequence
from datetime import datetime

from django.db import transaction

from agent.imports.found import Offer
from agent.imports.models import Import, Suggestion
from agent.models import PersonaSettings
from agent.outbox.destinations import EMBED
from kairo_core.batches import batched
from kairo_core.errors import Conflict, OverLimit
from kairo_core.ledger import Book
from kairo_core.limits import MESSAGE_CHARS
from kairo_core.waking import wake
from memory.notes import keep_note

Kind, Status = Suggestion.Kind, Suggestion.Status


def keep_offers(book: Book, run: Import, offers: Sequence[tuple[Offer, datetime]]) -> None:
    """An export repeats them in every conversation. Each is kept once, whatever was decided about it."""
    fresh = {(offer.kind.value, offer.text): at for offer, at in offers if len(offer.text) <= MESSAGE_CHARS}
    for texts in batched({text for _, text in fresh}):
        kept = Suggestion.objects.filter(persona=book.persona, text__body__in=texts)
        for known in kept.values_list("kind", "text__body"):
            fresh.pop(known, None)
    Suggestion.objects.bulk_create(
        Suggestion(persona=book.persona, found_by=run, kind=kind, text=text, said_at=at)
        for ((kind, _), at), text in zip(fresh.items(), book.store([text for _, text in fresh]), strict=True)
    )


@transaction.atomic
def accept_suggestion(suggestion: Suggestion) -> Suggestion:
    if not _decide(suggestion, Status.ACCEPTED):
        return suggestion
    if suggestion.text.erased:
        raise Conflict("This suggestion was erased.")
    if suggestion.kind == Kind.MEMORY:
        origin = f"text:{suggestion.text.number}"
        keep_note(suggestion.persona, origin, "note", suggestion.text.body, "", "", suggestion.said_at)
        transaction.on_commit(lambda: wake(EMBED))
    else:
        _add_instruction(suggestion)
    return suggestion


def dismiss_suggestion(suggestion: Suggestion) -> Suggestion:
    _decide(suggestion, Status.DISMISSED)
    return suggestion


def _decide(suggestion: Suggestion, status: Suggestion.Status) -> bool:
    """False if that was decided before. A dismissal can be taken back; an acceptance has had its effect."""
    open_to_change = Suggestion.objects.filter(pk=suggestion.pk).exclude(status=Status.ACCEPTED)
    changed = bool(open_to_change.update(status=status))
    if not changed and status != Status.ACCEPTED:
        raise Conflict("This suggestion was accepted. Change the persona, or forget the note, instead.")
    suggestion.status = status
    return changed


def _add_instruction(suggestion: Suggestion) -> None:
    """Goes after what the owner has already written there."""
    settings = PersonaSettings.objects.select_for_update().get(persona_id=suggestion.persona_id)
    present, text = getattr(settings, suggestion.kind), suggestion.text.body
    wanted = present if text in present else f"{present}\n\n{text}".strip()
    most = getattr(PersonaSettings, suggestion.kind).field.max_length
    if len(wanted) > most:
        raise OverLimit(
            f"`{suggestion.kind}` may have at most {most:,} characters; with this it would have {len(wanted):,}."
        )
    setattr(settings, suggestion.kind, wanted)
    settings.save(update_fields=(suggestion.kind,))
