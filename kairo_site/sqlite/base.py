"""Django's SQLite backend, fitted for a server with many threads.

It keeps closed connections for reuse: Django closes one after each request, and a new one reads the whole
schema and has empty caches. And its writers queue: SQLite's own only sleep and try again, so under load the
unlucky ones starve, and among them is the one that renews the leases.
"""

import sqlite3
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, ClassVar

from django.db import OperationalError
from django.db.backends.sqlite3 import base

from kairo_site.sqlite.queueing import FairLock

MOST_IDLE = 8
WRITES = ("BEGIN IMMEDIATE", "INSERT", "UPDATE", "DELETE")


class Cursor(base.SQLiteCursorWrapper):
    def convert_query(self, query: str, *, param_names: Any = None) -> str:
        """Django's does the same with a regular expression, which takes as long as a small query runs."""
        if param_names is None and "%%" not in query:
            return query.replace("%s", "?")
        return super().convert_query(query, param_names=param_names)


class DatabaseWrapper(base.DatabaseWrapper):
    idle: ClassVar[deque[sqlite3.Connection] | None] = None
    writers: ClassVar[FairLock | None] = None

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._held: FairLock | None = None
        self.execute_wrappers.append(_in_turn)

    def await_turn(self) -> None:
        if (writers := self.writers) and not self._held:
            if not writers.acquire(self.settings_dict["OPTIONS"]["timeout"]):
                raise OperationalError("database is locked")
            self._held = writers

    def end_turn(self) -> None:
        if (held := self._held) and not (self.connection and self.connection.in_transaction):
            self._held = None
            held.release()

    def commit(self) -> None:
        try:
            super().commit()
        finally:
            self.end_turn()

    def rollback(self) -> None:
        try:
            super().rollback()
        finally:
            self.end_turn()

    def create_cursor(self, name: str | None = None) -> Any:
        return self.connection.cursor(factory=Cursor)

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        with suppress(IndexError):
            return (self.idle or deque()).pop()
        return super().get_new_connection(conn_params)

    def _close(self) -> None:
        idle, used, held, self._held = self.idle, self.connection, self._held, None
        if held:
            held.release()
        if idle is not None and len(idle) < MOST_IDLE and not (self.errors_occurred or used.in_transaction):
            idle.append(used)
        else:
            super()._close()  # type: ignore[misc]


def _in_turn(execute: Callable[..., Any], sql: str, params: Any, many: bool, context: dict[str, Any]) -> Any:
    if not sql.startswith(WRITES):
        return execute(sql, params, many, context)
    context["connection"].await_turn()
    try:
        return execute(sql, params, many, context)
    finally:
        context["connection"].end_turn()


@contextmanager
def pooled() -> Iterator[None]:
    """That also keeps the write-ahead log, which SQLite folds in and deletes when its last connection closes."""
    idle = DatabaseWrapper.idle = deque[sqlite3.Connection]()
    DatabaseWrapper.writers = FairLock()
    try:
        yield
    finally:
        DatabaseWrapper.idle = DatabaseWrapper.writers = None
        if idle:
            # A thread that still has a connection would keep the log on disk. What is in it is safe either way.
            with suppress(sqlite3.Error):
                idle[-1].executescript("PRAGMA busy_timeout=1000; PRAGMA wal_checkpoint(TRUNCATE)")
        while idle:
            idle.pop().close()
