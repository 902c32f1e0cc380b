"""The lock by which an embedded server claims its home."""

from pathlib import Path

from django.conf import settings
from filelock import FileLock, Timeout


def home_lock() -> FileLock:
    return FileLock(Path(settings.KAIRO_HOME) / "serve.lock", blocking=False)


def home_is_served() -> bool:
    """The servers of a cluster take no such lock."""
    try:
        with home_lock():
            return False
    except Timeout:
        return True
