"""A tool's measured record, kept as a field in `actions`."""

import re
from dataclasses import dataclass

from frames.rules.values import Field

# Older results are halved away past this many calls, so that a mended tool recovers its place.
MEMORY = 20
SOUND = 0.5


def key_of(tool: str) -> str:
    return f"reliability of {tool}"


@dataclass(frozen=True, slots=True)
class Record:
    worked: int = 0
    calls: int = 0

    @classmethod
    def of(cls, field: Field | None) -> "Record":
        found = re.fullmatch(r"(\d{1,6}) of (\d{1,6}) calls worked", field.value) if field else None
        return cls(int(found[1]), int(found[2])) if found else cls()

    def __str__(self) -> str:
        return f"{self.worked} of {self.calls} calls worked"

    @property
    def is_sound(self) -> bool:
        """Two steps only, and a start of one success: a change of order costs the server's prefix cache."""
        return (self.worked + 1) / (self.calls + 1) >= SOUND

    def after(self, worked: bool) -> "Record":
        past = Record(self.worked // 2, self.calls // 2) if self.calls >= MEMORY else self
        return Record(past.worked + worked, past.calls + 1)
