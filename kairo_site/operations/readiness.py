"""Whether this process can do all of its work. Each check is quick, also when it fails."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import cache
from tempfile import TemporaryFile
from typing import Any

from django.conf import settings
from django.db import Error as DatabaseFault
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from redis import Redis, RedisError

from kairo_site.operations.logs import kind_of

logger = logging.getLogger(__name__)

PATIENCE_SECONDS = 2

# Anyone may send probes, and they must not use up PostgreSQL's connections.
_one_probe = threading.Lock()


def database_answers() -> bool:
    with _own_connection() as database:
        return _holds("database", lambda: _answers(database))


def readiness() -> dict[str, bool]:
    with _own_connection() as database:
        reachable = _holds("database", lambda: _answers(database))
        checks = {
            "database": reachable,
            "migrations": reachable and _holds("migrations", lambda: _is_migrated(database)),
        }
    if settings.KAIRO_CLUSTER:
        checks["redis"] = _holds("redis", _redis_answers)
    return checks | {"archive": _holds("archive", _archive_takes_a_write)}


def _holds(name: str, check: Callable[[], bool]) -> bool:
    try:
        return check()
    except (DatabaseFault, RedisError, OSError) as error:
        logger.warning("The readiness check %s failed: %s", name, kind_of(error))
        return False


@contextmanager
def _own_connection() -> Iterator[Any]:
    """A pool would wait for PostgreSQL to come back."""
    database = connection.copy()
    if database.settings_dict["OPTIONS"].pop("pool", None):
        database.settings_dict["OPTIONS"]["connect_timeout"] = PATIENCE_SECONDS
    with _one_probe, closing(database):
        yield database


def _answers(database: Any) -> bool:
    with database.cursor() as cursor:
        cursor.execute("SELECT 1")
    return True


def _is_migrated(database: Any) -> bool:
    recorder = MigrationRecorder(database)
    if not recorder.has_table():
        return False
    with database.cursor() as cursor:
        cursor.execute("SELECT app, name FROM django_migrations")
        return _newest_migrations() <= set(cursor.fetchall())


@cache
def _newest_migrations() -> set[tuple[str, str]]:
    return set(MigrationLoader(None).graph.leaf_nodes())


def _redis_answers() -> bool:
    waits = {"socket_timeout": PATIENCE_SECONDS, "socket_connect_timeout": PATIENCE_SECONDS}
    with Redis.from_url(settings.CELERY_BROKER_URL, **waits) as redis:
        return bool(redis.ping())


def _archive_takes_a_write() -> bool:
    settings.KAIRO_ARCHIVE_DIR.mkdir(mode=0o700, exist_ok=True)
    with TemporaryFile(dir=settings.KAIRO_ARCHIVE_DIR, buffering=0) as file:
        return bool(file.write(b"."))
