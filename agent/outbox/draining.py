"""Leases outbox rows and delivers them. One bad row holds up no other."""

import logging
from datetime import datetime, timedelta

from django.db.models import F, QuerySet
from django.utils import timezone

from agent.models import Delivery
from agent.outbox.destinations import DELIVER

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=30)
MOST_ATTEMPTS = 8
FIRST_BACKOFF = timedelta(seconds=2)
BATCH = 50

Status = Delivery.Status


def pending() -> QuerySet[Delivery]:
    return Delivery.objects.filter(status=Status.PENDING)


def drain() -> int:
    """Tries the rows that are due, a batch at most. Returns how many it found."""
    due = list(
        pending()
        .filter(due_at__lte=timezone.now())
        .select_related("persona")
        .order_by("due_at", "pk")[:BATCH]
    )
    for delivery in due:
        if lease(delivery, timezone.now()):
            deliver(delivery)
    return len(due)


def lease(delivery: Delivery, now: datetime) -> bool:
    row = pending().filter(pk=delivery.pk, due_at__lte=now, attempts=delivery.attempts)
    delivery.attempts += 1
    return row.update(due_at=now + LEASE, attempts=F("attempts") + 1) == 1


def deliver(delivery: Delivery) -> None:
    row = pending().filter(pk=delivery.pk)
    try:
        DELIVER[delivery.destination](delivery)
    except Exception as error:
        # The boundary at which a store fails open: the row keeps the real error, and is tried again.
        logger.warning(
            "Delivery %s to %s failed: %s", delivery.uid, delivery.destination, type(error).__name__
        )
        row.update(
            status=Status.ABANDONED if delivery.attempts >= MOST_ATTEMPTS else Status.PENDING,
            due_at=timezone.now() + FIRST_BACKOFF * 2 ** min(delivery.attempts - 1, MOST_ATTEMPTS),
            error=f"{type(error).__name__}: {error}"[:2000],
        )
    else:
        row.update(status=Status.DELIVERED, delivered_at=timezone.now(), error="")
