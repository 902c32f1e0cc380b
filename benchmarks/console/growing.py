"""Repeats a persona's history in SQL. The copies have keys, numbers and ids of their own, and no valid chain."""

from typing import Any

from django.apps import apps
from django.db import connection, models, transaction

from kairo_core.models import Persona

TABLES = """
    kairo_core.Text agent.Session agent.Message agent.Turn agent.Call agent.CallResult agent.Delivery
    agent.StandingMemory agent.Artifact agent.Exposure frames.Candidate frames.Event frames.Delta frames.Frame
    frames.FieldVersion memory.Memory memory.Passage memory.Change memory.FrameRecord archive.Entry
    archive.Replacement archive.Transcript
"""
GROWN = [apps.get_model(label) for label in TABLES.split()]
# Above every key and number of the rows that are copied.
STRIDE = 10_000
NUMBERS = {"seq", "number", "revision", "previous", "base_revision", "since", "version"}
SPECIAL = {
    "lookup": "NULL",
    "origin": "''",
    "body": "substr(body, 1, 200)",
    "until": f"coalesce(until, since + 1) + copy * {STRIDE}",
}
OWN_ID = {
    "sqlite": "substr({0}, 1, 24) || printf('%08x', copy)",
    "postgresql": "(substr({0}::text, 1, 28) || lpad(to_hex(copy), 8, '0'))::uuid",
}


def repeat(persona: Persona, copies: range) -> None:
    series = f"SELECT {copies[0]} UNION ALL SELECT copy + 1 FROM copies WHERE copy < {copies[-1]}"
    with transaction.atomic(), connection.cursor() as cursor:
        for model in GROWN:
            meta = model._meta
            columns = ", ".join(f'"{field.column}"' for field in meta.concrete_fields)
            values = ", ".join(_value(field) for field in meta.concrete_fields)
            first = f"SELECT * FROM {meta.db_table} WHERE persona_id = {persona.pk} AND {meta.pk.column} < {STRIDE}"
            cursor.execute(
                f"WITH RECURSIVE copies (copy) AS ({series}), first AS MATERIALIZED ({first}) "
                f"INSERT INTO {meta.db_table} ({columns}) SELECT {values} FROM copies CROSS JOIN first"
            )


def _value(field: Any) -> str:
    column = f'"{field.column}"'
    if isinstance(field, models.UUIDField):
        own = OWN_ID[connection.vendor].format(column)
        return f"CASE WHEN {column} IS NOT NULL THEN {own} END"
    if field.primary_key or field.related_model in GROWN or field.name in NUMBERS:
        return f"{column} + copy * {STRIDE}"
    return SPECIAL.get(field.name, column)
