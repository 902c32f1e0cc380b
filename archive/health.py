"""The archive's part of the doctor. `kairo verify` compares the files line by line; this only sizes them."""

from collections.abc import Iterator
from pathlib import Path

from archive.models import Transcript
from archive.transcripts import path_of
from kairo_core.findings import Finding, finding
from kairo_core.models import Persona


def transcript_findings(persona: Persona) -> Iterator[Finding]:
    written = (
        Transcript.objects.filter(persona=persona).order_by("pk").values_list("session", "written_bytes")
    )
    yield finding(
        "missing_transcripts",
        "Sessions whose transcript file is missing or cut short",
        "`kairo verify --repair` writes them again.",
        ([f"session:{session}"] for session, size in written if _size(path_of(persona, session)) < size),
    )


def _size(path: Path) -> int:
    return path.stat().st_size if path.is_file() else 0
