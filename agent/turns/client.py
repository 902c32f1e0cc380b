"""What the caller brings to a turn, besides the user's words."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Client:
    # Whether someone is there to answer an `approval` event.
    approves: bool = False


UNATTENDED, ATTENDED = Client(), Client(approves=True)
