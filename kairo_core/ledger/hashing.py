"""What is hashed, and how. Stored chains depend on every byte of this."""

import hashlib
import json
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

from kairo_core.models import Addressed, LedgerRow, Text

_ENCODER = json.JSONEncoder(sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False)


def canonical(value: Any) -> str:
    return _ENCODER.encode(value)


def detail(**values: Any) -> str:
    """The `detail` column for these values, without the empty ones."""
    kept = {name: value for name, value in values.items() if value not in (None, "", (), [], {})}
    return canonical(kept) if kept else ""


def salted(salt: bytes | memoryview, body: str) -> bytes:
    return hashlib.sha256(bytes(salt) + body.encode()).digest()


def lookup(body: str) -> int:
    return int.from_bytes(hashlib.blake2b(body.encode(), digest_size=8).digest(), signed=True)


def link(previous: bytes | memoryview, row: LedgerRow) -> bytes:
    """The hash of a row, given that of the row before it."""
    content = {"": row._meta.model_name, "seq": row.seq, "at": _portable(row.at)}
    for name in row.CHAINED:
        value = getattr(row, name)
        if value is not None and value is not False and value != "":
            content[name] = _portable(value)
    return hashlib.sha256(bytes(previous) + canonical(content).encode()).digest()


def _portable(value: Any) -> Any:
    """A form that is the same on any database and in any installation."""
    match value:
        case str() | int():
            return value
        case Text():
            return bytes(value.digest).hex()
        case Addressed():
            return str(value.uid)
        case LedgerRow():
            return value.seq
        case UUID():
            return str(value)
        case datetime():
            return value.astimezone(UTC).isoformat(timespec="microseconds")
    raise TypeError(f"A {type(value).__name__} cannot be chained.")
