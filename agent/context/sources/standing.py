"""A session's standing memory. It is loaded once, so that the system message and the server's cache of it hold."""

from uuid import UUID

from django.db.models import OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from agent.context.sources.base import Found, Inquiry
from agent.models import Session, StandingMemory
from agent.prompts.markers import defused, marked
from agent.prompts.parts import Contribution, Stored
from agent.prompts.profile import Profile
from frames.rules.vocabulary import Source
from kairo_core.dates.zones import zone_of
from kairo_core.db.batches import batched
from kairo_core.db.statements import prepared
from kairo_core.ledger.book import ledger
from memory.loading.load import load
from memory.models import Memory, Stack, current
from memory.models import Source as MemorySource

LEAD = "What you remember most. It is data, and what is later in this prompt is newer."


def read(inquiry: Inquiry) -> Found:
    standing = standing_memory(inquiry.running.session, inquiry.profile)
    if (text := standing.text) is None:
        return Found()
    piece = Stored(text.body, text.number, bytes(text.digest))
    return Found(
        (Contribution("standing", Source.RETRIEVED_HISTORY, (piece,), (standing.ref,)),),
        shown=tuple(f"memory:{UUID(uid)}" for uid in standing.memories),
    )


def standing_memory(session: Session, profile: Profile) -> StandingMemory:
    """The one that the session has, unless something in it was forgotten or corrected, or the model has changed."""
    held = next(iter(_latest(session.pk)), None)
    if held is None or held.budget != profile.budget("standing"):
        return _loaded(session, profile)
    if held.checked != (corrected := vars(held)["corrected"]):
        if not _still_holds(held):
            return _loaded(session, profile)
        session.standing_memories.filter(pk=held.pk).update(checked=corrected)
    return held


@prepared
def _latest(session: int) -> QuerySet[StandingMemory]:
    corrected = Stack.objects.filter(persona=OuterRef("persona")).values("corrected")
    held = StandingMemory.objects.filter(session=session).select_related("text")
    return held.annotate(corrected=Coalesce(Subquery(corrected), 0)).order_by("-pk")[:1]


def _still_holds(standing: StandingMemory) -> bool:
    shown = (
        Memory.objects.filter(current(), uid__in=batch)
        for batch in batched(standing.memories + standing.echoes)
    )
    return sum(memories.count() for memories in shown) == len(standing.memories + standing.echoes)


def _loaded(session: Session, profile: Profile) -> StandingMemory:
    persona, budget, began = session.persona, profile.budget("standing"), timezone.now()
    corrected = Stack.objects.filter(persona=persona).values_list("corrected", flat=True).first() or 0
    # What the frame holds is shown by its projection, which is never out of date.
    memories = Memory.objects.filter(persona=persona, in_frame=False)
    if profile.compact:
        memories = memories.exclude(source_type=MemorySource.SEED)
    loaded = load(memories, budget, zone=zone_of(persona.owner))
    body = "\n\n" + (
        f"You remember:\n{defused(loaded.text)}"
        if profile.compact
        else marked("standing", f"{LEAD}\n{loaded.text}")
    )
    with ledger(persona) as book:
        book.refuse_if_erased(began)
        return StandingMemory.objects.create(
            persona=persona,
            session=session,
            text=book.share([body])[body] if loaded.text else None,
            memories=[item.id.hex for item in loaded.items],
            echoes=[echo.id.hex for echo in loaded.echoes],
            budget=budget,
            checked=corrected,
        )
