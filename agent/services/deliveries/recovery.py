"""Gets deliveries moving again, and finds the commits that have no history."""

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from agent.models import Delivery
from agent.services.deliveries.worker import abandoned
from agent.services.outbox import DRAIN, Destination, enqueue
from frames.models import Frame
from kairo_core.db.batches import batched
from kairo_core.ledger.book import ledger
from kairo_core.models import Persona
from kairo_core.process.workers import wake
from memory.models import FrameRecord

Status = Delivery.Status


def replay(deliveries: QuerySet[Delivery]) -> int:
    """Gives the undelivered ones among these rows a fresh set of attempts, starting now. Returns how many."""
    waiting = Delivery.objects.filter(pk__in=deliveries.values("pk")).exclude(status=Status.DELIVERED)
    replayed = waiting.update(status=Status.PENDING, attempts=0, due_at=timezone.now())
    wake(DRAIN)
    return replayed


def probe() -> None:
    """Tries one abandoned row that has waited its backoff out. With no new traffic, that is how a recovery is seen."""
    if oldest := abandoned().filter(due_at__lte=timezone.now()).order_by("due_at").first():
        abandoned().filter(pk=oldest.pk).update(status=Status.PENDING)


def gaps(persona: Persona) -> list[int]:
    """The committed revisions that frame history lacks, and that no outbox row is bringing."""
    owed = Delivery.objects.filter(persona=persona, destination=Destination.FRAME_HISTORY).exclude(
        status=Status.DELIVERED
    )
    recorded = FrameRecord.objects.filter(persona=persona, revision=OuterRef("revision"))
    unrecorded = Frame.objects.filter(~Exists(recorded), persona=persona).values_list("revision", flat=True)
    missing = set(unrecorded)
    if missing:
        missing -= {payload["revision"] for payload in owed.values_list("payload", flat=True)}
        # Again, since a row may have been delivered between the two queries.
        missing &= set(unrecorded.all())
    return sorted(missing)


def reconcile(persona: Persona) -> list[int]:
    """Sends frame history what it lacks. Returns those revisions."""
    missing = gaps(persona)
    for revisions in batched(missing, 100):
        with ledger(persona) as book:
            for revision in revisions:
                enqueue(book, None, {Destination.FRAME_HISTORY: {"revision": revision}})
    return missing
