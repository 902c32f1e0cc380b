"""Gets erased words out of SQLite's files. PostgreSQL leaves that to its own vacuum."""

import time

from django.db import connection

from kairo_core.errors import KairoError

PATIENCE_SECONDS = 30
PAUSE_SECONDS = 0.02


def database_bytes() -> int:
    """How much `purge` has to rewrite."""
    if connection.vendor != "sqlite":
        return 0
    with connection.cursor() as cursor:
        cursor.execute("SELECT page_count * page_size FROM pragma_page_count(), pragma_page_size()")
        return int(cursor.fetchone()[0])


def purge() -> None:
    """`secure_delete` zeroes freed space, but not the copies that a page keeps of rows moved to its neighbours."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            # It waits for readers as long as for a lock, but not for a checkpoint that another has begun.
            # Any commit after the vacuum begins one, since the log is then as large as the database.
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            if not cursor.fetchone()[0]:
                return
            time.sleep(PAUSE_SECONDS)
    raise KairoError(
        "The words are out of every row, but another program is reading the database, so its log still has "
        "them. Close that program; a running server then finishes the erasure."
    )
