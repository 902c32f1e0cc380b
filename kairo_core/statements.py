"""Statements that are compiled once, for the few that every turn runs. Elsewhere, use the ORM as it comes.

The ORM takes ten times as long to build and compile one of these as the database takes to run it.
"""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from datetime import datetime
from functools import cache, lru_cache, wraps
from typing import Any, ParamSpec, TypeVar
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, Field, Model, QuerySet

from kairo_core.batches import batched

P = ParamSpec("P")
Row = TypeVar("Row")
M = TypeVar("M", bound=Model)

# SQLite and PostgreSQL both take at least this many in one statement.
MOST_PARAMETERS = 30_000
# A query is compiled again for each length of a list that it is given.
MOST_SHAPES = 128


class _Slot(Expression):
    """Stands for an argument while its query is compiled."""

    def __init__(self, index: int) -> None:
        super().__init__(Field())
        self.index = index

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        return "%s", (self,)


def prepared(build: Callable[P, QuerySet[Any, Row]]) -> Callable[P, list[Row]]:
    """Turns a function that builds a queryset into one that gives its rows.

    The function runs once, with stand-ins for its arguments, so it may do nothing with them but filter.
    They are positional: keys, text, bytes, ids, times, or lists of those.
    """

    @lru_cache(MOST_SHAPES)
    def compiled(lengths: tuple[int | None, ...]) -> tuple[QuerySet[Any, Row], Any, str, Sequence[Any]]:
        slots = map(_Slot, range(MOST_PARAMETERS))
        stand_ins = [
            next(slots) if length is None else [next(slots) for _ in range(length)] for length in lengths
        ]
        queryset = build(*stand_ins)  # type: ignore[call-arg,arg-type]
        compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        return queryset, compiler, *compiler.as_sql()

    @wraps(build)
    def run(*arguments: P.args, **_: P.kwargs) -> list[Row]:
        lengths = tuple(len(given) if isinstance(given, list | tuple) else None for given in arguments)
        if 0 in lengths:
            return []
        queryset, compiler, sql, parameters = compiled(lengths)
        values = [v for given in arguments for v in (given if isinstance(given, list | tuple) else (given,))]
        # Copies, since other threads run the same statement on connections of their own.
        compiler, queryset = copy(compiler), _shallow(queryset)
        compiler.connection = connection = connections[DEFAULT_DB_ALIAS]
        bound = [_adapted(values[p.index], connection) if isinstance(p, _Slot) else p for p in parameters]
        compiler.as_sql = lambda: (sql, bound)
        queryset.query.get_compiler = lambda *_, **__: compiler  # type: ignore[method-assign]
        return list(queryset)

    return run


def insert(rows: list[M]) -> list[M]:
    """`bulk_create`, for new rows of one model."""
    if not rows:
        return rows
    if rows[0].pk is not None:  # An import reserves keys, so that a message can name its parent.
        return type(rows[0])._base_manager.bulk_create(rows)
    connection, meta = connections[DEFAULT_DB_ALIAS], rows[0]._meta
    fields, start, marks = _insertion(meta.model)
    with connection.cursor() as cursor:
        for batch in batched(rows, MOST_PARAMETERS // len(fields)):
            values = [
                field.get_db_prep_save(getattr(row, field.attname), connection)
                for row in batch
                for field in fields
            ]
            cursor.execute(f'{start} {", ".join([marks] * len(batch))} RETURNING "{meta.pk.column}"', values)
            for row, (key,) in zip(batch, cursor.fetchall(), strict=True):
                row.pk, row._state.adding, row._state.db = key, False, DEFAULT_DB_ALIAS
    return rows


def update(model: type[Model], where: Mapping[str, Any], /, **values: Any) -> int:
    """`filter(**where).update(**values)`, for equality with plain values. Returns how many rows matched."""
    connection = connections[DEFAULT_DB_ALIAS]
    sql, fields = _updating(model, tuple(values), tuple(where))
    given = (value.pk if isinstance(value, Model) else value for value in (*values.values(), *where.values()))
    with connection.cursor() as cursor:
        cursor.execute(
            sql, [f.get_db_prep_save(value, connection) for f, value in zip(fields, given, strict=True)]
        )
        return int(cursor.rowcount)


@cache
def _insertion(model: type[Model]) -> tuple[list[Any], str, str]:
    fields = [field for field in model._meta.concrete_fields if field is not model._meta.auto_field]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    return (
        fields,
        f'INSERT INTO "{model._meta.db_table}" ({columns}) VALUES',
        f"({', '.join(['%s'] * len(fields))})",
    )


@cache
def _updating(
    model: type[Model], changed: tuple[str, ...], matched: tuple[str, ...]
) -> tuple[str, list[Any]]:
    meta = model._meta
    fields: list[Any] = [meta.pk if name == "pk" else meta.get_field(name) for name in (*changed, *matched)]
    terms = [f'"{field.column}" = %s' for field in fields]
    changes, conditions = ", ".join(terms[: len(changed)]), " AND ".join(terms[len(changed) :])
    return f'UPDATE "{meta.db_table}" SET {changes} WHERE {conditions}', fields


def _shallow(queryset: QuerySet[Any, Row]) -> QuerySet[Any, Row]:
    """`copy` would pickle it, and pickling a queryset runs it."""
    twin: Any = object.__new__(type(queryset))
    vars(twin).update(vars(queryset), _query=copy(queryset.query))
    return twin  # type: ignore[no-any-return]


def _adapted(value: Any, connection: Any) -> Any:
    if isinstance(value, datetime):
        return connection.ops.adapt_datetimefield_value(value)
    if isinstance(value, UUID) and not connection.features.has_native_uuid_field:
        return value.hex
    if value is None:
        raise TypeError("A prepared query cannot compare with None, which SQL does with IS NULL.")
    return value
