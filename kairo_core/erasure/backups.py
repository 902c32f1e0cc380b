"""An erasure's reach into the backups that Kairo makes itself: one fresh backup replaces those that have its words.

A dump of another schema cannot be erased from without ceasing to be the backup that it was. What is owed is noted in
a file beside the backups, since a row would go into the fresh one and be owed again when that is restored.
"""

import shutil
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from uuid import UUID
from zipfile import BadZipFile, ZipFile

from django.conf import settings
from django.db import DatabaseError
from django.dispatch import Signal
from filelock import FileLock

from kairo_core.errors import KairoError
from kairo_core.process.files import whole_file

MANIFEST = "manifest.json"
AFTER_ERASURE = "after-erasure"
CHUNK_BYTES = 1024**2
_OWED = ".owed-"

# `kairo_site`, which knows how to make a backup, answers it.
fresh_backup_wanted = Signal()


def folder() -> Path:
    (path := Path(settings.KAIRO_HOME) / "backups").mkdir(mode=0o700, exist_ok=True)
    return path


def locked() -> FileLock:
    """Held by whoever writes in the folder, so that a backup which is half written escapes no erasure."""
    return FileLock(Path(settings.KAIRO_HOME) / "backups.lock")


def automatic_backups() -> list[Path]:
    """Oldest first, and without whatever the user has put in the folder."""
    occasions = ("before-*", AFTER_ERASURE)
    return sorted(path for occasion in occasions for path in _in_folder(f"????-??-??T*-{occasion}.zip"))


def backup_bytes() -> int:
    total = 0
    for path in automatic_backups():
        with suppress(FileNotFoundError):  # Another erasure has just replaced it.
            total += path.stat().st_size
    return total


def remove_unfinished() -> None:
    """Call it under the lock."""
    for unfinished in _in_folder(".kairo-*.partial"):
        shutil.rmtree(unfinished) if unfinished.is_dir() else unfinished.unlink()


def holding(row: UUID | None) -> list[Path]:
    """The automatic backups that have the row with this id. With no id, all of them."""
    return [path for path in automatic_backups() if row is None or _may_hold(path, row)]


def owe(name: str) -> None:
    """Notes that the deletion of this name has yet to reach the backups."""
    try:
        with locked(), whole_file(folder() / f"{_OWED}{name}", replace=True):
            pass
    except OSError as error:
        raise KairoError(
            f"The folder of automatic backups cannot be written, so nothing can be erased from it: {error}."
        ) from error


def owed(prefix: str, *, for_over: timedelta) -> list[str]:
    names = []
    for note in _in_folder(f"{_OWED}{prefix}*"):
        with suppress(FileNotFoundError):
            if abs(time.time() - note.stat().st_mtime) >= for_over.total_seconds():
                names.append(note.name.removeprefix(_OWED))
    return names


def settle(name: str, row: UUID | None) -> None:
    """Call it once the database's files are clean. No backup goes before the fresh one is whole."""
    with _named_failure(), locked():
        if not (note := folder() / f"{_OWED}{name}").exists():
            return
        remove_unfinished()
        if stale := holding(row):
            fresh_backup_wanted.send(None)
        for path in (*stale, note):
            path.unlink(missing_ok=True)


@contextmanager
def _named_failure() -> Iterator[None]:
    try:
        yield
    except (OSError, DatabaseError, KairoError) as error:
        raise KairoError(
            "The words are out of the database, but still in an automatic backup, which could not be replaced "
            f"({str(error).rstrip('.')}). Put that right, or delete the files in {settings.KAIRO_HOME}/backups; "
            "a running server or `kairo erase --resume` then finishes."
        ) from error


def _in_folder(pattern: str) -> list[Path]:
    return list((Path(settings.KAIRO_HOME) / "backups").glob(pattern))


def _may_hold(path: Path, row: UUID) -> bool:
    """SQLite writes an id without hyphens, and its index has it in one piece. What is damaged may hold anything."""
    try:
        with ZipFile(path) as packed:
            names = packed.namelist()
            return MANIFEST not in names or any(str(row) in name or _has(packed, name, row) for name in names)
    except FileNotFoundError:
        return False
    except (BadZipFile, zlib.error, EOFError):
        return True


def _has(packed: ZipFile, member: str, row: UUID) -> bool:
    plain, hyphenated, seen = row.hex.encode(), str(row).encode(), b""
    with packed.open(member) as file:
        while chunk := file.read(CHUNK_BYTES):
            seen = seen[-len(hyphenated) :] + chunk
            if plain in seen or hyphenated in seen:
                return True
    return False
