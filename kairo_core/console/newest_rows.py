"""Reads the newest rows of some personas in a time that does not grow with the table."""

import heapq
from collections.abc import Sequence
from itertools import islice
from typing import Any

from django.db.models import Func, QuerySet

# Up to this many personas are each read through their own index. More are read in one pass.
MOST_MERGED = 16


class Unindexed(Func):
    """A column that SQLite may compare, but not choose an index by.

    It keeps no statistics, so it takes `persona = 1` to match a few rows, and would read all of that
    persona's rather than follow a better index.
    """

    template = "%(expressions)s"

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        return self.as_sql(compiler, connection, template="(+%(expressions)s)", **extra)


def among(rows: QuerySet[Any], personas: Sequence[int], lookup: str = "persona") -> QuerySet[Any]:
    """Narrows rows to these personas, and leaves the choice of an index to the other conditions."""
    narrowed: QuerySet[Any] = rows.alias(whose=Unindexed(lookup)).filter(whose__in=personas)
    return narrowed


def newest(
    rows: QuerySet[Any], personas: Sequence[int], recency: str, limit: int, columns: Sequence[str] = ()
) -> list[Any]:
    """The key and `columns` of the newest rows. An index must order one persona's rows by `recency`."""
    rows = rows.values_list("pk", *columns)
    if len(personas) > MOST_MERGED:
        return list(among(rows, personas).order_by("-pk")[:limit])
    # The index may be that of a row to which each refers.
    whose = "__".join([*recency.split("__")[:-1], "persona"])
    runs = [rows.filter(**{whose: persona}).order_by(f"-{recency}")[:limit] for persona in personas]
    return list(islice(heapq.merge(*runs, key=lambda row: row[0], reverse=True), limit))


class AtLeast(int):
    """A count that stopped early."""

    def __str__(self) -> str:
        return f"{int(self):,}+"


def counted(rows: QuerySet[Any], most: int) -> int:
    found = rows.order_by()[: most + 1].count()
    return AtLeast(most) if found > most else found
