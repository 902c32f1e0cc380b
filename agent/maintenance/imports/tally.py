"""Counts what an import leaves out, and keeps a bounded record of why."""

from dataclasses import asdict, dataclass, field
from typing import Any

from agent.maintenance.imports.found import Fate, Omission
from kairo_core.limits import clean

PLACES = 5
PLACE_CHARS = 300


@dataclass(slots=True)
class Reason:
    outcome: Fate
    reason: str
    count: int = 0
    places: list[str] = field(default_factory=list)


class Tally:
    """Reasons are fixed sentences, so there are few of them. Each keeps its first places."""

    def __init__(self) -> None:
        self._reasons: dict[str, Reason] = {}

    def add(self, omission: Omission) -> None:
        reason = self._reasons.setdefault(omission.reason, Reason(omission.outcome, omission.reason))
        reason.count += omission.count
        if len(reason.places) < PLACES:
            reason.places.append(clean(omission.place[-PLACE_CHARS:]))

    def of(self, outcome: Fate) -> list[Reason]:
        return [reason for reason in self._reasons.values() if reason.outcome is outcome]

    def columns(self) -> dict[str, Any]:
        counts = {outcome.value: sum(reason.count for reason in self.of(outcome)) for outcome in Fate}
        return {**counts, "reasons": [asdict(reason) for reason in self._reasons.values()]}
