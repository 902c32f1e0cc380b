"""The backups that Kairo makes by itself. Erasure cannot reach them, so they are few and in one folder."""

import shutil
import sys
from pathlib import Path

from django.conf import settings
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from kairo_site.backups.backup import write_backup

MOST_KEPT = 3


def folder() -> Path:
    (path := Path(settings.KAIRO_HOME) / "backups").mkdir(mode=0o700, exist_ok=True)
    return path


def next_path(occasion: str) -> Path:
    return folder() / f"{timezone.now():%Y-%m-%dT%H%M%S.%f}-before-{occasion}.zip"


def prune() -> None:
    """Leaves alone whatever the user has put in the folder."""
    for old in sorted(folder().glob("????-??-??T*-before-*.zip"))[:-MOST_KEPT]:
        old.unlink()
    for unfinished in folder().glob(".kairo-*.partial"):
        shutil.rmtree(unfinished) if unfinished.is_dir() else unfinished.unlink()


def before_migrating() -> None:
    """If the backup fails, so does the migration, before it has changed anything."""
    if connection.vendor != "sqlite":
        return
    if not (applied := len(MigrationRecorder(connection).applied_migrations())):
        return
    # An upgrade that fails at every start replaces its own backup, and pushes out no better one.
    occasion = f"upgrade-{applied}"
    earlier = list(folder().glob(f"????-??-??T*-before-{occasion}.zip"))
    write_backup(path := next_path(occasion))
    for replaced in earlier:
        replaced.unlink()
    prune()
    sys.stderr.write(f"Upgrading the database. A backup is at {path}\n")
