"""Leases and due times are read off the wall clock, so one that is set back leaves them far ahead."""

from datetime import timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from agent.models import Delivery, Import, Integrator, Job, PendingErasure, Turn
from agent.models.documents import Document
from kairo_core.db.leases import LEASE
from kairo_core.models import Head, Persona
from memory.models import Passage

# No lease is this long, and a clock that lost less is soon caught up with.
FAR = timedelta(minutes=2)


def columns() -> list[tuple[QuerySet[Any], str]]:
    return [
        (Head.objects.all(), "fence"),
        (Persona.everything.all(), "transit_until"),
        (Turn.objects.filter(status=Turn.Status.RUNNING), "lease_until"),
        (Delivery.objects.exclude(status=Delivery.Status.DELIVERED), "due_at"),
        (Job.objects.filter(ended_at=None), "due_at"),
        (PendingErasure.objects.all(), "due_at"),
        (Import.objects.all(), "lease_until"),
        (Document.objects.all(), "lease_until"),
        (Integrator.objects.all(), "stepped_at"),
        (Integrator.objects.all(), "due_at"),
        (Passage.objects.all(), "leased_until"),
    ]


def pull_in() -> None:
    """Each far deadline becomes one lease from now. Work that was put off on purpose is only tried early."""
    now = timezone.now()
    for rows, column in columns():
        rows.filter(**{f"{column}__gt": now + FAR}).update(**{column: now + LEASE})
