"""The second pass over a persona's file, which stores its rows under new keys.

A link in the file is a place in one of the file's own tables, so it cannot lead to another persona's row.
"""

from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import IO, Any

from django.db import DEFAULT_DB_ALIAS, connection, connections

from agent.portability.lines import Damaged
from agent.portability.reading import Section, read_rows
from agent.portability.tables import Model, tables, target_of
from kairo_core.batches import BATCH, batched
from kairo_core.models import Persona

Keys = Mapping[Model, Sequence[int]]

BATCH_CHARS = 4_000_000


def insert_rows(
    file: IO[bytes], counts: Mapping[Model, int], chosen: Mapping[str, Any], on_row: Callable[[], object]
) -> Persona:
    """Call it in a transaction. `chosen` has the persona's columns that are not the file's to say."""
    numbered = [table.model for table in tables().values() if table.is_numbered]
    keys = {model: _reserved(model, counts.get(model, 0)) for model in numbered}
    for section, rows in groupby(read_rows(file), itemgetter(0)):
        fixed = chosen if section.table.model is Persona else {"persona": keys[Persona][0]}
        _insert(section.table.model, _completed(section, map(itemgetter(1), rows), keys, fixed), on_row)
    return Persona.objects.get(pk=keys[Persona][0])


def _reserved(model: Model, count: int) -> Sequence[int]:
    """Ascending keys that nobody else will get."""
    table, key = model._meta.db_table, model._meta.pk.column
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            # The transaction holds the only write lock.
            cursor.execute("SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = %s", [table])
            first = cursor.fetchone()[0] + 1
            return range(first, first + count)
        keys = array("q")
        for some in batched(range(count), 100 * BATCH):
            taking = "SELECT nextval(pg_get_serial_sequence(%s, %s)) FROM generate_series(1, %s) ORDER BY 1"
            cursor.execute(taking, [table, key, len(some)])
            keys.extend(taken for (taken,) in cursor.fetchall())
        return keys


def _completed(
    section: Section, rows: Iterable[list[Any]], keys: Keys, fixed: Mapping[str, Any]
) -> Iterator[dict[str, Any]]:
    """Each row with every column of today's table. One that the file lacks gets its default."""
    table, names = section.table, [field.name for field in section.fields]
    links = [(field.name, keys[target]) for field in section.fields if (target := target_of(field))]
    absent = [field for field in table.model._meta.concrete_fields if field.name not in (*names, *fixed)]
    for place, values in enumerate(rows, 1):
        row = {field.name: field.get_default() for field in absent} | dict(zip(names, values, strict=True))
        for name, targets in links:
            if row[name] is not None:
                row[name] = _key_at(row[name], targets, f"the {name} of row {place} of {table.name}")
        if table.is_numbered:
            row[table.model._meta.pk.name] = _key_at(place, keys[table.model], f"row {place} of {table.name}")
        yield row | dict(fixed)


def _key_at(place: int, keys: Sequence[int], what: str) -> int:
    if not 1 <= place <= len(keys):
        raise Damaged(f"{what} is not in it")
    return keys[place - 1]


def _insert(model: Model, rows: Iterable[dict[str, Any]], on_row: Callable[[], object]) -> None:
    """Not through model instances: they are slow, and would stamp any automatic date afresh."""
    database, fields = connections[DEFAULT_DB_ALIAS], model._meta.concrete_fields
    quoted = database.ops.quote_name
    columns, marks = ", ".join(quoted(str(field.column)) for field in fields), ", ".join(["%s"] * len(fields))
    statement = f"INSERT INTO {quoted(model._meta.db_table)} ({columns}) VALUES ({marks})"
    batch, size = [], 0
    with database.cursor() as cursor:
        for row in rows:
            batch.append([field.get_db_prep_save(row[field.name], database) for field in fields])
            size += sum(len(value) for value in row.values() if isinstance(value, str | bytes))
            on_row()
            if len(batch) == BATCH or size > BATCH_CHARS:
                cursor.executemany(statement, batch)
                batch, size = [], 0
        cursor.executemany(statement, batch)
