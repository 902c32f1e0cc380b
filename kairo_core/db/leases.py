"""A time in one row's column, until which the work on that row is one process's own."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from typing import Any

from django.db import DatabaseError, connection
from django.db.models import Q, QuerySet
from django.utils import timezone

# After a crash it ends by itself.
LEASE = timedelta(seconds=30)
RENEW_SECONDS = 5.0


class Lease:
    """Its holder is whoever wrote the time. Each method says whether that is still this process."""

    def __init__(self, row: QuerySet[Any], column: str) -> None:
        self._row, self._column = row, column
        # The last two, since the transaction that wrote the last may have been rolled back.
        self._written: list[datetime | None] = []

    @property
    def until(self) -> datetime | None:
        return self._written[-1]

    def take(self, *, if_unset: bool) -> bool:
        now = timezone.now()
        lapsed = Q(**{f"{self._column}__lte": now})
        return self._write(lapsed | Q(**{self._column: None}) if if_unset else lapsed, now + LEASE)

    def renew(self) -> bool:
        return self.move_to(timezone.now() + LEASE)

    def move_to(self, moment: datetime | None) -> bool:
        return self._write(Q(**{f"{self._column}__in": self._written}), moment)

    @contextmanager
    def kept(self) -> Iterator[None]:
        """A thread renews it meanwhile, for work that cannot stop to do so."""
        ending = threading.Event()
        keeper = threading.Thread(target=self._keep, args=(ending,), name="lease-keeper", daemon=True)
        keeper.start()
        try:
            yield
        finally:
            ending.set()
            keeper.join()

    def _keep(self, ending: threading.Event) -> None:
        while not ending.wait(RENEW_SECONDS):
            with suppress(DatabaseError):
                self.renew()
        connection.close()

    def _write(self, condition: Q, moment: datetime | None) -> bool:
        if written := self._row.filter(condition).update(**{self._column: moment}):
            self._written = [*self._written[-1:], moment]
        return bool(written)
