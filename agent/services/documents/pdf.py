"""Reads a PDF in a child process, so that no file can hang the server or use up its memory."""

import json
import subprocess
import sys
import threading
from pathlib import Path

from kairo_core.db.connections import release_connection
from kairo_core.errors import KairoError, OverLimit, Refused

MOST_PAGES = 10_000
MOST_CHARS = 25_000_000
SECONDS = 120
MEMORY_BYTES = 1024**3
AT_ONCE = 2

_CHILD = Path(__file__).with_name("pdf_child.py")
_readers = threading.BoundedSemaphore(AT_ONCE)


def pages_of_pdf(data: bytes) -> list[str]:
    release_connection()
    if not _readers.acquire(timeout=SECONDS):
        raise KairoError("Kairo is busy reading other PDFs. Try again in a few minutes.")
    try:
        outcome = json.loads(_run_child(data))
    finally:
        _readers.release()
    if "fault" in outcome:
        raise _refusal(outcome["fault"])
    return list(outcome["pages"])


def _run_child(data: bytes) -> bytes:
    # -P keeps this folder off the child's path, where its modules would shadow others.
    command = [sys.executable, "-P", str(_CHILD), *map(str, (MEMORY_BYTES, SECONDS, MOST_PAGES, MOST_CHARS))]
    try:
        return subprocess.run(
            command,
            input=data,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            timeout=SECONDS,
            check=True,
        ).stdout
    except subprocess.SubprocessError:
        raise _refusal("costly") from None


def _refusal(fault: str) -> Refused:
    return {
        "encrypted": Refused("This PDF needs a password. Save a copy without one, and add that."),
        "damaged": Refused("This PDF is damaged or incomplete. Download or export it again."),
        "long": OverLimit(
            f"A PDF may have at most {MOST_PAGES:,} pages and {MOST_CHARS:,} characters. Split it into parts."
        ),
        "costly": OverLimit(
            f"This PDF is too complex to read in {SECONDS} seconds and {MEMORY_BYTES // 1024**2:,} MiB of "
            "memory. Split it into parts, or export it as text."
        ),
    }[fault]
