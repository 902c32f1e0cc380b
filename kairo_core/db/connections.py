"""Care of database connections outside Django's request cycle."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from django.db import InterfaceError, OperationalError, connection
from django.db.transaction import atomic

T = TypeVar("T")

RETRY_PAUSES = (0.05, 0.5, 2.0)


def release_connection() -> None:
    """Call before a long wait. PostgreSQL has few connections; SQLite's is a file handle, and slow to reopen."""
    if connection.vendor != "sqlite" and not connection.in_atomic_block:
        connection.close()


@contextmanager
def snapshot() -> Iterator[None]:
    """Every read inside sees the database as it was at one moment, and no writer waits for it."""
    if connection.in_atomic_block:
        yield
    elif connection.vendor == "postgresql":
        with atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield
    else:
        # `atomic` would begin by taking the write lock.
        with connection.cursor() as cursor:
            cursor.execute("BEGIN DEFERRED")
        try:
            yield
        finally:
            connection.rollback()


def with_retries(transaction: Callable[[], T]) -> T:
    """Runs a whole transaction again, a bounded number of times, if its lock or its commit failed."""
    for pause in RETRY_PAUSES:
        try:
            return transaction()
        except (OperationalError, InterfaceError):
            connection.close()
            time.sleep(pause)
    return transaction()
