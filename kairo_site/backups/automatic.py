"""The backups that Kairo makes by itself. `kairo_core.erasure.backups` has how an erasure reaches them."""

import sys
from pathlib import Path

from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from kairo_core.erasure.backups import AFTER_ERASURE, automatic_backups, folder, locked, remove_unfinished
from kairo_site.backups.backup import write_backup

MOST_KEPT = 3


def next_path(occasion: str) -> Path:
    return folder() / f"{timezone.now():%Y-%m-%dT%H%M%S.%f}-{occasion}.zip"


def prune() -> None:
    with locked():
        for old in automatic_backups()[:-MOST_KEPT]:
            old.unlink()
        remove_unfinished()


def after_erasing() -> None:
    write_backup(next_path(AFTER_ERASURE))


def before_migrating() -> None:
    """If the backup fails, so does the migration, before it has changed anything."""
    if connection.vendor != "sqlite":
        return
    if not (applied := len(MigrationRecorder(connection).applied_migrations())):
        return
    # An upgrade that fails at every start replaces its own backup, and pushes out no better one.
    occasion = f"before-upgrade-{applied}"
    with locked():
        earlier = list(folder().glob(f"????-??-??T*-{occasion}.zip"))
        write_backup(path := next_path(occasion))
        for replaced in earlier:
            replaced.unlink()
    prune()
    sys.stderr.write(f"Upgrading the database. A backup is at {path}\n")
