"""The container of a persona's file: gzipped lines of JSON, between a header and a checksum."""

import gzip
import hashlib
import json
import re
import zlib
from collections.abc import Iterable, Iterator
from typing import IO, Any

from django.utils import timezone

from agent.maintenance.portability.columns import as_json
from kairo_core.errors import OverLimit, Refused
from kairo_core.limits import DOCUMENT_BYTES

FORMAT = "kairo-persona"
# For each version of the format, the data migration whose `upgrade` brings an older file's persona up to it.
UPGRADES = {2: "agent.migrations.0002_field_copies"}
VERSION = max(UPGRADES)
# More than any row can have, even with every character escaped.
LINE_BYTES = 4 * DOCUMENT_BYTES
GZIP = b"\x1f\x8b"
# Higher levels take several times as long, and save a few percent.
COMPRESSION = 3

_START = re.compile(rb'\{\s*"format":\s*"%b"' % FORMAT.encode())
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=as_json)


class Damaged(Refused):
    def __init__(self, how: str) -> None:
        super().__init__(f"The file is damaged: {how}. Nothing was imported.")


class Newer(Refused):
    def __init__(self, what: str) -> None:
        super().__init__(f"The file is from a newer Kairo: {what}. Upgrade this one. Nothing was imported.")


def write_lines(file: IO[bytes], values: Iterable[Any]) -> None:
    header = {"format": FORMAT, "version": VERSION, "exported_at": timezone.now()}
    with gzip.GzipFile("", "wb", COMPRESSION, file) as packed:
        packed.write(first := _line(header))
        digest = hashlib.sha256(first)
        for line in map(_line, values):
            digest.update(line)
            packed.write(line)
        packed.write(_line({"sha256": digest.hexdigest()}))


def is_persona_file(file: IO[bytes]) -> bool:
    """Some browsers unpack a download, so the file need not be gzipped."""
    try:
        return _START.match(_unpacked(file).read(64)) is not None
    except (OSError, EOFError, zlib.error):
        raise Damaged("it cannot be unpacked") from None


def version_of(file: IO[bytes]) -> int:
    """For a file whose lines have been read, and are sound."""
    return int(json.loads(_unpacked(file).readline())["version"])


def read_lines(file: IO[bytes], most_bytes: int | None = None) -> Iterator[tuple[int, Any]]:
    """The numbered values between the header and the checksum. Only reaching the end shows that they are sound."""
    digest, lines = hashlib.sha256(), enumerate(_raw_lines(file, most_bytes), 1)
    for number, line in lines:
        value = _parsed(number, line)
        if number == 1:
            _check_header(value)
        elif isinstance(value, dict) and "sha256" in value:
            if value["sha256"] != digest.hexdigest() or next(lines, None):
                raise Damaged("its checksum does not match its contents")
            return
        else:
            yield number, value
        digest.update(line)
    raise Damaged("it was cut short")


def _line(value: Any) -> bytes:
    return f"{_ENCODER.encode(value)}\n".encode()


def _unpacked(file: IO[bytes]) -> Any:
    file.seek(0)
    is_packed = file.read(len(GZIP)) == GZIP
    file.seek(0)
    return gzip.GzipFile(fileobj=file, mode="rb") if is_packed else file


def _raw_lines(file: IO[bytes], most_bytes: int | None) -> Iterator[bytes]:
    source, read = _unpacked(file), 0
    try:
        while line := source.readline(LINE_BYTES):
            read += len(line)
            if most_bytes and read > most_bytes:
                raise OverLimit(
                    f"An upload may unpack to at most {most_bytes / 1024**3:g} GiB. "
                    "`kairo import_persona` reads a larger file."
                )
            yield line
    except EOFError:
        raise Damaged("it was cut short") from None
    except (gzip.BadGzipFile, zlib.error):
        raise Damaged("it cannot be unpacked") from None


def _parsed(number: int, line: bytes) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        raise Damaged(f"line {number} is not JSON" if line.endswith(b"\n") else "it was cut short") from None


def _check_header(header: Any) -> None:
    match header:
        case {"format": name, "version": int(version)} if name == FORMAT and version > 0:
            if version > VERSION:
                raise Newer(f"its format has version {version}, and this one reads up to {VERSION}")
        case _:
            raise Damaged("its first line is not its header")
