"""Importing or deleting a persona takes many short transactions, so that other people's turns go on.

Meanwhile the persona is in transit: `Persona.objects` hides it, and it has no `Head`, so that nothing can write to its
ledger. `transit_until` is a lease. Whatever a killed process leaves is deleted once that has run out.
"""

import time
from collections.abc import Iterator
from datetime import timedelta
from uuid import UUID

from django.db import connection, transaction
from django.utils import timezone

from kairo_core.errors import Conflict
from kairo_core.models import Persona

LEASE = timedelta(minutes=2)
HOLD_SECONDS = 0.4
# Another process that waits for SQLite's lock asks for it again every tenth of a second.
PAUSE_SECONDS = 0.11


class TakenOver(Conflict):
    def __init__(self) -> None:
        super().__init__(
            "Another process is importing or deleting this persona. Try again when it has ended."
        )


def hiding(uid: UUID) -> dict[str, object]:
    """The columns of a persona that enters transit. Its slug is free at once."""
    return {"slug": str(uid), "transit_until": timezone.now() + LEASE}


def renew(persona: Persona, lease: timedelta | None = LEASE) -> None:
    """With no lease, the transit ends."""
    until = timezone.now() + lease if lease else None
    held = Persona.everything.filter(pk=persona.pk, transit_until=persona.transit_until)
    if not held.update(transit_until=until):
        raise TakenOver
    persona.transit_until = until


def in_transit(persona: Persona, work: Iterator[object]) -> None:
    """`in_steps`, for as long as this process has the lease."""

    def renewing() -> Iterator[None]:
        renew(persona)
        for _ in work:
            yield
            renew(persona)

    in_steps(renewing())


def in_steps(work: Iterator[object]) -> None:
    """Runs a generator in short transactions. It yields wherever one may end, with no cursor open."""
    while True:
        with transaction.atomic():
            deadline = time.monotonic() + HOLD_SECONDS
            if all(time.monotonic() < deadline for _ in work):
                return
        if connection.vendor == "sqlite":
            time.sleep(PAUSE_SECONDS)
