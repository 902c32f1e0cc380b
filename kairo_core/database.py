"""Care of database connections outside Django's request cycle."""

import time
from collections.abc import Callable
from typing import TypeVar

from django.db import InterfaceError, OperationalError, connection

T = TypeVar("T")

RETRY_PAUSES = (0.05, 0.5, 2.0)


def release_connection() -> None:
    """Call before a long wait. PostgreSQL has few connections; SQLite's is a file handle, and slow to reopen."""
    if connection.vendor != "sqlite" and not connection.in_atomic_block:
        connection.close()


def with_retries(transaction: Callable[[], T]) -> T:
    """Runs a whole transaction again, a bounded number of times, if its lock or its commit failed."""
    for pause in RETRY_PAUSES:
        try:
            return transaction()
        except (OperationalError, InterfaceError):
            connection.close()
            time.sleep(pause)
    return transaction()
