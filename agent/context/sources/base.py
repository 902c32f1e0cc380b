"""What a source of context is asked, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property
from zoneinfo import ZoneInfo

from agent.models import Turn
from agent.prompts.parts import Contribution
from agent.prompts.profile import Profile
from agent.prompts.request import Recalled
from agent.turn_state.running_turn import RunningTurn
from agent.turn_state.witnesses import Witness
from frames.store.candidates import Observation
from kairo_core.dates.zones import zone_of
from kairo_core.limits import QUERY_CHARS


@dataclass(frozen=True, slots=True)
class Found:
    """A source changes nothing. The engine takes this into the turn."""

    parts: tuple[Contribution, ...] = ()
    # These become a part at each call, in the order that the frame then gives them.
    memories: tuple[Recalled, ...] = ()
    # What it shows, by reference, so that a later source does not show it again.
    shown: tuple[str, ...] = ()
    # The memories that count as used if the turn is accepted.
    used: tuple[str, ...] = ()
    witnesses: tuple[Witness, ...] = ()
    observations: tuple[Observation, ...] = ()
    notices: tuple[str, ...] = ()
    # Whether it is a document, or comes from outside Kairo.
    outside: bool = False
    # If no source gives one, the archive could not be searched.
    gate: Turn.Gate | None = None

    def __add__(self, later: "Found") -> "Found":
        pairs = ((getattr(self, part.name), getattr(later, part.name)) for part in fields(self))
        return Found(
            *(ours + theirs if isinstance(ours, tuple) else ours or theirs for ours, theirs in pairs)
        )


@dataclass
class Inquiry:
    running: RunningTurn
    profile: Profile
    # By the sources that were asked before.
    found: Found = Found()

    @cached_property
    def zone(self) -> ZoneInfo:
        return zone_of(self.running.persona.owner)

    @cached_property
    def query(self) -> str:
        return query_of(self.running.words)


@dataclass(frozen=True, slots=True)
class ContextSource:
    name: str
    read: Callable[[Inquiry], Found]
    # What the user is told if it fails. The turn goes on.
    failure: str


def present(*parts: Contribution | None) -> tuple[Contribution, ...]:
    return tuple(filter(None, parts))


def query_of(words: str) -> str:
    """The start and the end of a long message, where the question usually stands."""
    half = QUERY_CHARS // 2 - 1
    return words if len(words) <= QUERY_CHARS else f"{words[:half]}\n{words[-half:]}"
