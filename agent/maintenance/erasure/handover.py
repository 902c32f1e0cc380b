"""Lets a command erase from a temporary chat, whose words only the embedded server's own memory has."""

import time

from agent.maintenance.erasure import actions
from agent.maintenance.erasure.by_text import unrecorded_sessions
from agent.maintenance.erasure.receipts import receipt_of
from agent.models import PendingErasure
from kairo_core.errors import KairoError
from kairo_core.models import Erasure
from kairo_core.process.home_lock import home_is_served

PATIENCE_SECONDS = 120.0
POLL_SECONDS = 0.2


def from_outside(pending: PendingErasure) -> Erasure:
    """`actions.carry_out`, for a process that is not the server."""
    if not (unrecorded_sessions(pending.persona).exists() and home_is_served()):
        return actions.carry_out(pending)
    pending.save()
    deadline = time.monotonic() + PATIENCE_SECONDS
    while PendingErasure.objects.filter(pk=pending.pk).exists():
        if time.monotonic() > deadline:
            raise KairoError(
                "The running server has not finished the erasure yet, and goes on with it. "
                "Settings, Erase shows its receipt once it has."
            )
        time.sleep(POLL_SECONDS)
    return receipt_of(pending)
