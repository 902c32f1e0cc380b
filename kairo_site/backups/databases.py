"""Copies the database out and back in, each kind by its own means."""

import os
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path
from typing import Any

from django.db import connection

from kairo_core.errors import Conflict, KairoError, Refused
from kairo_core.process.home_lock import home_is_served
from kairo_site.backups.clear_secrets import seal_clear_secrets


class Sqlite:
    mode, member = "embedded", "kairo.sqlite3"

    @property
    def files(self) -> list[Path]:
        name = connection.settings_dict["NAME"]
        return [path for ending in ("", "-wal", "-shm") if (path := Path(f"{name}{ending}")).exists()]

    def dump(self, path: Path) -> None:
        """One step of SQLite's backup is one read transaction, so it holds up no writer."""
        connection.ensure_connection()
        with connection.wrap_database_errors, closing(sqlite3.connect(path)) as copy:
            connection.connection.backup(copy)
            _check(copy)
            seal_clear_secrets(copy)

    def load(self, path: Path) -> None:
        """Through SQLite, and not by swapping files, so that it is atomic and respects other processes."""
        connection.ensure_connection()
        with connection.wrap_database_errors, closing(sqlite3.connect(path)) as copy:
            copy.backup(connection.connection)
        connection.close()

    def check(self, path: Path) -> None:
        try:
            with closing(sqlite3.connect(path)) as copy:
                _check(copy)
        except sqlite3.DatabaseError as error:
            raise Refused(f"The backup's database is damaged: {error}. Nothing was changed.") from None

    def refuse_if_in_use(self) -> None:
        if home_is_served():
            raise Conflict("Kairo is running. Stop it before you restore.")


class Postgres:
    mode, member = "cluster", "kairo.sql"
    files: tuple[Path, ...] = ()

    def dump(self, path: Path) -> None:
        _run("pg_dump", "--no-owner", "--no-privileges", "--no-comments", f"--file={path}")

    def load(self, path: Path) -> None:
        """In one transaction. Tables that the backup lacks go too, or a later migration would meet them."""
        tables = ", ".join(map(connection.ops.quote_name, connection.introspection.table_names()))
        dropping = [f"--command=DROP TABLE {tables} CASCADE"] if tables else []
        connection.close()
        _run(
            "psql",
            "--no-psqlrc",
            "--single-transaction",
            "--set=ON_ERROR_STOP=1",
            *dropping,
            f"--file={path}",
        )

    def check(self, path: Path) -> None:
        """The zip's checksum has covered it, and a dump that fails to load changes nothing."""

    def refuse_if_in_use(self) -> None:
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()"
                " AND pid <> pg_backend_pid() AND usename IS NOT NULL"
            )
            if others := cursor.fetchone()[0]:
                raise Conflict(
                    f"Other connections to the database are open ({others}). "
                    "Stop every server, worker and beat before you restore."
                )


def database() -> Sqlite | Postgres:
    return Sqlite() if connection.vendor == "sqlite" else Postgres()


def _check(copy: sqlite3.Connection) -> None:
    if (answer := copy.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
        error = sqlite3.DatabaseError(" ".join(answer.split()))
        error.sqlite_errorname = "SQLITE_CORRUPT"
        raise error


def _run(program: str, *options: str) -> None:
    """Django words the address as it does for psql, with the password in the environment."""
    client: Any = connection.client
    (_, *address), secrets = client.settings_to_cmd_args_env(
        connection.settings_dict, ["--no-password", *options]
    )
    try:
        done = subprocess.run(
            [program, *address],
            env=os.environ | (secrets or {}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            check=False,
        )
    except FileNotFoundError:
        raise KairoError(
            f"Cluster mode needs PostgreSQL's `{program}` on the PATH, in the server's version."
        ) from None
    if done.returncode:
        said = [line for line in done.stderr.splitlines() if "error" in line.lower()]
        raise KairoError(f"{program} failed: {said[0] if said else done.stderr or done.returncode}")
