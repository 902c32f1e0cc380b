"""What an HTTP exchange hands to its reader."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Ended:
    """The body is complete."""

    labelled_stream: bool


@dataclass(frozen=True)
class Failed:
    error: Exception
    retry_after: float | None = None


Arrival = bytes | Ended | Failed
