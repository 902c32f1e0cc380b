"""Log formats. An exception's message may quote dialogue, so a log gets only its kind and its place."""

import json
import logging
import traceback
from copy import copy
from datetime import UTC, datetime

from kairo_core.process.outages import with_causes


def kind_of(error: BaseException) -> str:
    """The types of the error and its causes, with the system's or the database's fixed words for it."""
    return " from ".join(map(_named, with_causes(error)))


def _named(error: BaseException) -> str:
    codes = (getattr(error, name, None) for name in ("strerror", "sqlite_errorname", "sqlstate"))
    code = next(filter(None, codes), None)
    return f"{type(error).__name__} ({code})" if code else type(error).__name__


def _fields(record: logging.LogRecord) -> dict[str, str]:
    error = record.exc_info[1] if record.exc_info else None
    if error is None:
        return {"message": record.getMessage()}
    if isinstance(record.args, dict) and "exc" in record.args:  # Celery repeats the error in its message.
        record = copy(record)
        record.args = {**record.args, "exc": type(error).__name__}  # type: ignore[dict-item]
    return {
        # asyncio does so on the lines after the first.
        "message": record.getMessage().partition("\n")[0],
        "error": kind_of(error),
        "stack": "".join(traceback.format_tb(error.__traceback__)).rstrip(),
    }


class Plain(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        start = f"{self.formatTime(record)} {record.levelname} {record.name}: "
        return start + "\n".join(filter(None, _fields(record).values()))


class Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "process": record.process,
        }
        return json.dumps(line | _fields(record))
