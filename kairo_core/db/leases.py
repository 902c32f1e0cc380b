"""A time in a row's column, until which the work on that row is one worker's own. After a crash it ends by itself."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db import DatabaseError, InterfaceError, connection, transaction
from django.db.models import Q, QuerySet
from django.db.models.sql import UpdateQuery
from django.utils import timezone

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=30)
RENEW_SECONDS = 10.0
POLL_SECONDS = 0.25


@dataclass(frozen=True, slots=True)
class Retries:
    most: int
    first_pause: timedelta
    doublings: int = 11

    def next_try(self, attempts: int) -> datetime:
        return timezone.now() + self.first_pause * (1 << min(attempts - 1, self.doublings))


@dataclass(eq=False, repr=False)
class Lease:
    """One from `claim` is held while the rows have the time that it wrote. Otherwise `rows` must name the holder."""

    rows: QuerySet[Any]
    column: str
    length: timedelta = LEASE
    keys: Sequence[int] = ()
    # The last two, since the transaction that wrote the last may have been rolled back.
    written: list[datetime | None] = field(default_factory=list)

    def renew(self, **columns: Any) -> bool:
        return self.release(timezone.now() + self.length, **columns)

    def release(self, at: datetime | None, **columns: Any) -> bool:
        """Others may claim the rows from that time. Like `renew`, it says whether any was still held."""
        held = self.rows.filter(**{f"{self.column}__in": self.written}) if self.written else self.rows
        if (count := held.update(**{self.column: at}, **columns)) and self.written:
            self.written = [self.written[-1], at]
        return bool(count)

    @contextmanager
    def kept(self, watch: Callable[["Lease"], None] = lambda _: None) -> Iterator[None]:
        """A thread renews it meanwhile, for work that cannot stop to do so, and calls `watch` at every poll."""
        ended = threading.Event()
        arguments = (lambda: None if ended.wait(POLL_SECONDS) else self, watch)
        keeper = threading.Thread(target=keep, args=arguments, name="lease-keeper", daemon=True)
        keeper.start()
        try:
            yield
        finally:
            ended.set()
            keeper.join()


def claim(
    rows: QuerySet[Any], column: str, length: timedelta = LEASE, *, or_if: Q | None = None, **columns: Any
) -> Lease | None:
    """Takes those of the rows whose time has come, or that meet `or_if`. No two workers get the same row."""
    now, table, meta = timezone.now(), rows.model._base_manager, rows.model._meta
    if rows.query.count_active_tables() > 1:
        # A join would put the time's test in a subquery, which PostgreSQL does not repeat after waiting for a lock.
        rows = table.filter(pk__in=rows.values("pk"))
    free = rows.filter(Q(**{f"{column}__lte": now}) | (or_if or Q()))
    update: Any = free.query.chain(UpdateQuery)
    update.add_update_values({column: now + length, **columns})
    try:
        sql, parameters = update.get_compiler(rows.db).as_sql()
    except EmptyResultSet:
        return None
    with transaction.atomic(savepoint=False), connection.cursor() as cursor:
        # Reading the rows back by their time would also give those of a worker whose clock said the same.
        cursor.execute(f'{sql} RETURNING "{meta.pk.column}"', parameters)
        keys = [key for (key,) in cursor.fetchall()]
    return Lease(table.filter(pk__in=keys), column, length, keys, [now + length]) if keys else None


def keep(after_a_pause: Callable[[], Lease | None], watch: Callable[[Lease], None]) -> None:
    """Watches and renews whichever lease it is given after each pause, until there is none."""
    renewed = time.monotonic()
    while lease := after_a_pause():
        try:
            watch(lease)
            if time.monotonic() - renewed >= RENEW_SECONDS:
                lease.renew()
                renewed = time.monotonic()
        except (DatabaseError, InterfaceError) as error:
            logger.warning(
                "A lease on %s was not renewed: %s", lease.rows.model.__name__, type(error).__name__
            )
            connection.close()
    connection.close()
