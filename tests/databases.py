"""Empties the database between tests. Django's own flush takes longer than most tests do."""

from django.db import connection, transaction

# Django would delete these and make them again.
KEPT = {"django_content_type", "auth_permission"}


def empty_tables(_test_case):
    tables = [name for name in connection.introspection.django_table_names() if name not in KEPT]
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(
            " UNION ALL ".join(f"SELECT '{name}' WHERE EXISTS (SELECT 1 FROM {name})" for name in tables)
        )
        for (name,) in cursor.fetchall():
            cursor.execute(f"DELETE FROM {name}")
