"""A loaded memory as a line of text."""

from datetime import datetime
from textwrap import shorten

from memory.models import Kind

LONGEST_PART = 2000
ECHO_CHARS = 60
DATED = frozenset({Kind.CHECKPOINT, Kind.EPISODE, Kind.NOTE})

HEADINGS: dict[str, str] = {
    Kind.CHECKPOINT: "Checkpoint",
    Kind.VALUE: "Values",
    Kind.NARRATIVE: "Narratives",
    Kind.SUMMARY: "Summaries",
    Kind.BELIEF: "Beliefs",
    Kind.GOAL: "Goals",
    Kind.DRIVE: "Drives",
    Kind.EPISODE: "Episodes",
    Kind.NOTE: "Notes",
    Kind.RELATIONSHIP: "Relationships",
}
ECHOES = "Echoes, which recall can fill in"


def heading(title: str) -> str:
    return f"{title}:\n"


def line(kind: str, text: str, gloss: str, said_at: datetime) -> str:
    """Always one line, so that no memory can pass for a heading. A long text cannot push out its gloss."""
    date = f"{said_at.date()} " if kind in DATED else ""
    return f"- {date}{_clipped(text)} {_clipped(gloss)}".rstrip() + "\n"


def echo(text: str) -> str:
    opening = shorten(text[: 4 * ECHO_CHARS], ECHO_CHARS, placeholder="…", break_on_hyphens=False)
    return f"- {opening if opening != '…' else ' '.join(text[:ECHO_CHARS].split()) + '…'}\n"


def _clipped(text: str) -> str:
    words = " ".join(text[: 2 * LONGEST_PART].split())
    return words if len(words) <= LONGEST_PART else words[:LONGEST_PART].rsplit(" ", 1)[0] + "…"
