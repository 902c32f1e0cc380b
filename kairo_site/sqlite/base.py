"""Django's SQLite backend, which can keep closed connections for reuse.

Each request runs in a new thread, and a new connection reads the whole schema and has empty caches.
"""

import sqlite3
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, ClassVar

from django.db.backends.sqlite3 import base

MOST_IDLE = 8


class DatabaseWrapper(base.DatabaseWrapper):
    idle: ClassVar[deque[sqlite3.Connection] | None] = None

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        with suppress(IndexError):
            return (self.idle or deque()).pop()
        return super().get_new_connection(conn_params)

    def _close(self) -> None:
        idle, used = self.idle, self.connection
        if idle is not None and len(idle) < MOST_IDLE and not (self.errors_occurred or used.in_transaction):
            idle.append(used)
        else:
            super()._close()  # type: ignore[misc]


@contextmanager
def pooled() -> Iterator[None]:
    """That also keeps the write-ahead log, which SQLite folds in and deletes when its last connection closes."""
    idle = DatabaseWrapper.idle = deque[sqlite3.Connection]()
    try:
        yield
    finally:
        DatabaseWrapper.idle = None
        while idle:
            idle.pop().close()
