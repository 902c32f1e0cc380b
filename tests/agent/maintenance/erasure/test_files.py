"""Emptying SQLite's log while other connections use it."""

import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import pytest
from django.db import connection

from kairo_core.erasure import files
from kairo_core.errors import KairoError
from tests.waiting import wait_for

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.embedded_only]


def another_connection():
    name = connection.settings_dict["NAME"]
    return closing(sqlite3.connect(name, timeout=60, isolation_level=None, check_same_thread=False))


def is_refused(other, mode):
    return other.execute(f"PRAGMA wal_checkpoint({mode})").fetchone()[0]


def log_bytes():
    return Path(f"{connection.settings_dict['NAME']}-wal").stat().st_size


def test_it_waits_out_a_checkpoint_that_another_connection_began_after_the_vacuum():
    with another_connection() as writer, another_connection() as slow, another_connection() as onlooker:
        checkpoint = threading.Thread(target=wait_for, args=[lambda: not is_refused(slow, "FULL")])
        release = threading.Timer(0.3, writer.rollback)

        def after_the_vacuum(execute, sql, *rest):
            result = execute(sql, *rest)
            if sql == "VACUUM":
                writer.execute("BEGIN IMMEDIATE")
                checkpoint.start()
                wait_for(lambda: is_refused(onlooker, "PASSIVE"))
                release.start()
            return result

        try:
            with connection.execute_wrapper(after_the_vacuum):
                files.purge()
        finally:
            release.join()
            checkpoint.join()
        assert log_bytes() == 0


def test_a_reader_that_stays_is_named_as_the_cause(monkeypatch):
    monkeypatch.setattr(files, "PATIENCE_SECONDS", 0.1)
    connection.cursor().execute("PRAGMA busy_timeout = 50")
    try:
        with another_connection() as reader:
            reader.executescript("BEGIN; SELECT count(*) FROM auth_user")
            with pytest.raises(KairoError, match="another program is reading"):
                files.purge()
            assert log_bytes() > 0
    finally:
        connection.close()
