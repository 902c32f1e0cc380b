"""One JSONL file for each session. The rows are the record, for as long as they pass their check."""

import json
import logging
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import UTC
from io import BytesIO
from pathlib import Path
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet

from archive.models import Entry, Transcript
from kairo_core.db import statements
from kairo_core.db.batches import BATCH
from kairo_core.ledger.audit import Audit
from kairo_core.ledger.chain import Fault
from kairo_core.models import Persona

logger = logging.getLogger(__name__)

# What the chain holds of a line. The rest changes with the branch, or when the persona moves.
CHAINED = ("ts", "session_id", "speaker", "source_model", "text")


def folder_of(persona: Persona) -> Path:
    return Path(settings.KAIRO_ARCHIVE_DIR) / str(persona.uid)


def path_of(persona: Persona, session: UUID) -> Path:
    return folder_of(persona) / f"{session}.jsonl"


def line_of(entry: Entry, agent_id: str) -> dict[str, Any]:
    return {
        "ts": entry.at.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z"),
        "session_id": str(entry.session),
        "speaker": entry.speaker,
        "agent_id": agent_id,
        "source_model": entry.source_model or None,
        "atom_type": entry.atom_type.value,
        "text": entry.text.body,
        "id": str(entry.message),
    }


@transaction.atomic
def update(persona: Persona, session: UUID, *, afresh: bool = False, audit: Audit | None = None) -> None:
    """Brings a file up to date, under its row's lock.

    Whatever lies past the recorded length is from a write that did not finish, and is written over.
    Give one `audit` to all the calls for a persona.
    """
    if not (found := _locked(persona.pk, session)):
        Transcript.objects.get_or_create(persona=persona, session=session)
    (transcript,) = found or _locked(persona.pk, session)
    path = path_of(persona, session)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with open(path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        if afresh or file.tell() < transcript.written_bytes:
            transcript.written_seq = transcript.written_bytes = 0
        audit = audit or Audit(persona.pk)
        disputed = {} if transcript.written_seq or not file.tell() else _disputed(persona, session, audit)
        file.truncate(transcript.written_bytes)
        for entry in _entries(persona, session, after=transcript.written_seq):
            line = disputed.pop(str(entry.message), None) or _vouched_line(entry, persona, audit)
            transcript.written_bytes += file.write(line)
            transcript.written_seq = entry.seq
        transcript.written_bytes += file.write(b"".join(disputed.values()))
    if transcript.written_seq or disputed:
        written = {"written_seq": transcript.written_seq, "written_bytes": transcript.written_bytes}
        statements.update(Transcript, {"pk": transcript.pk}, **written)
    else:  # The session was deleted.
        path.unlink()
        transcript.delete()


def _disputed(persona: Persona, session: UUID, audit: Audit) -> dict[str, bytes]:
    """By id, the file's lines that a faulty ledger has otherwise or not at all. They may be the only true copy."""
    lines = {}
    with path_of(persona, session).open("rb") as file:
        for line in file:
            with suppress(ValueError, LookupError, TypeError):  # It is torn, or no line of Kairo's.
                lines[str(json.loads(line)["id"])] = line.rstrip(b"\n") + b"\n"
    entries = Entry.objects.filter(session=session).select_related("text", "name", "replacement")
    for entry in entries.iterator(BATCH):
        key = str(entry.message)
        if key in lines and _accounts_for(entry, json.loads(lines[key]), audit):
            del lines[key]
    if not lines or audit.is_sound():
        return {}
    logger.warning("%s.jsonl keeps lines that a faulty ledger disputes. Run `kairo verify`.", session)
    return lines


def _accounts_for(entry: Entry, written: dict[str, Any], audit: Audit) -> bool:
    """Whether the line says what the entry does, or has words that a receipt says were erased."""
    now = line_of(entry, "")
    changed = {key for key in CHAINED if written.get(key) != now[key]}
    texts = {"text": entry.text, "speaker": entry.name}
    rewritten = (text for key, text in texts.items() if key in changed and text and text.erased)
    return not changed or any(map(audit.vouches_for, rewritten))


def _vouched_line(entry: Entry, persona: Persona, audit: Audit) -> bytes:
    """Nothing for altered words, which a copy would seem to confirm."""
    if all(audit.vouches_for(text) for text in (entry.text, entry.name) if text):
        return _encoded(entry, persona)
    logger.warning(
        "Entry %s was altered, and is left out of %s.jsonl. Run `kairo verify`.", entry.seq, entry.session
    )
    return b""


def transcript_faults(
    persona: Persona, *, is_owed: Callable[[], bool] = lambda: True, rows_hold: bool = True
) -> Iterator[Fault]:
    """Compares each file with its rows. A file may be behind them while `is_owed` says that work on it waits."""
    advice = (
        "`kairo verify --repair` mends that" if rows_hold else "keep the file, which may be the true copy"
    )
    for session, line in wrong_files(persona, is_owed):
        yield Fault(f"line {line} of {session}.jsonl", f"is not its entry; {advice}")


def wrong_files(persona: Persona, is_owed: Callable[[], bool]) -> Iterator[tuple[UUID, int]]:
    """Each one's session and first wrong line."""
    sessions = Entry.objects.filter(persona=persona).values_list("session", flat=True)
    for session in sessions.order_by("session").distinct():
        if _first_wrong_line(persona, session, owed=False) is None:
            continue
        with transaction.atomic():
            # Look again under the lock: a worker may have been writing.
            Transcript.objects.select_for_update().filter(session=session).first()
            owed = is_owed()
            line = _first_wrong_line(persona, session, owed=owed)
        if line is not None and (owed or not is_owed()):
            yield session, line


def _first_wrong_line(persona: Persona, session: UUID, *, owed: bool) -> int | None:
    written = Transcript.objects.filter(session=session).values_list("written_seq", flat=True).first() or 0
    if owed and not written:
        return None
    path, number = path_of(persona, session), 1
    with path.open("rb") if path.is_file() else BytesIO() as file:
        for entry in _entries(persona, session):
            line, expected = file.readline(), _encoded(entry, persona)
            if line != expected:
                return None if owed and entry.seq > written and expected.startswith(line) else number
            number += 1
        return number if file.read(1) else None


def _entries(persona: Persona, session: UUID, after: int = 0) -> Iterable[Entry]:
    if after:
        return _later(persona.pk, session, after)
    return Entry.objects.readable().filter(session=session).order_by("seq").iterator(BATCH)


@statements.prepared
def _later(persona: int, session: UUID, after: int) -> QuerySet[Entry]:
    """Given the persona, SQLite walks its chain from `after`. From the start, that would be all of its entries."""
    return Entry.objects.readable().filter(persona=persona, session=session, seq__gt=after).order_by("seq")


@statements.prepared
def _locked(persona: int, session: UUID) -> QuerySet[Transcript]:
    return Transcript.objects.select_for_update().filter(persona=persona, session=session)


def _encoded(entry: Entry, persona: Persona) -> bytes:
    line = json.dumps(line_of(entry, persona.slug), ensure_ascii=False)
    # JSON allows these three bare, but many readers split lines at them.
    for separator in "\x85\u2028\u2029":
        line = line.replace(separator, f"\\u{ord(separator):04x}")
    return f"{line}\n".encode()
