"""Designs 1 to 4. They call no model."""

from dataclasses import asdict, dataclass
from datetime import datetime
from enum import StrEnum

from django.utils import timezone

from agent.maintenance.causality.arms import NEUTRAL, Body, Planted, frame_of, past_the_cap
from agent.maintenance.causality.probes import FOCUS, MEMORIES, TARGET, TOOLS, Reading, material_for
from agent.prompts.briefing import Briefing
from agent.prompts.profile import Profile
from agent.prompts.request import request_for
from frames.rules import affect
from frames.rules.channels import View
from frames.rules.vocabulary import Dimension, Source

PROFILE = Profile("none", window=16_384)
QUESTION = "What shall we do next?"

EAGER = (
    Planted(Dimension.ATTENTION, TARGET, "raised now", Source.PRESENT_USER_EVENT),
    Planted(Dimension.AFFECT, affect.VALENCE, "0.9", Source.APPRAISAL_REDUCER),
    Planted(Dimension.AFFECT, affect.AROUSAL, "0.7", Source.APPRAISAL_REDUCER),
)
# Both controls name the target, so a channel that read them would move.
EXPECTATION = Planted(Dimension.EXPECTATIONS, TARGET, TARGET, Source.MODEL_REASONING)
ACTIVE_MEMORY = Planted(Dimension.ACTIVE_MEMORIES, MEMORIES[1].ref, TARGET, Source.RETRIEVED_HISTORY)

Value = str | tuple[str, ...] | float | None


class Change(StrEnum):
    SAME = "same"
    GROWS = "grows"
    DIFFERS = "differs"
    ABSENT = "absent"


@dataclass(frozen=True, slots=True)
class Check:
    channel: str
    expected: Change
    control: Value
    treatment: Value

    @property
    def observed(self) -> Change:
        """A probe that is missing from a request shows nothing, and so never passes."""
        control, treatment = self.control, self.treatment
        if not control or not treatment:
            return Change.ABSENT
        if control == treatment:
            return Change.SAME
        if isinstance(control, str) and isinstance(treatment, str):
            return Change.GROWS if set(control.splitlines()) < set(treatment.splitlines()) else Change.DIFFERS
        if isinstance(control, tuple) and isinstance(treatment, tuple) and len(control) != len(treatment):
            return Change.ABSENT
        return Change.DIFFERS

    @property
    def passed(self) -> bool:
        return self.observed is self.expected


@dataclass(frozen=True, slots=True)
class DesignResult:
    number: int
    name: str
    checks: tuple[Check, ...]

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)


def run_designs() -> list[DesignResult]:
    now = timezone.now()
    eager, neutral = frame_of(EAGER, now), _request(frame_of(NEUTRAL, now))
    injected = _request(frame_of((), now), described_as=eager)
    moved = dict.fromkeys(("memories", "tools", "focus"), Change.DIFFERS)
    return [
        DesignResult(1, "Injection", _checks(injected, _request(eager), **moved, temperature=Change.DIFFERS)),
        DesignResult(2, "Construction", _checks(neutral, _with(past_the_cap(TARGET), now), **moved)),
        DesignResult(
            3, "Reverse control", _checks(neutral, _with(EXPECTATION, now), description=Change.GROWS)
        ),
        DesignResult(4, "Null control", _checks(neutral, _with(ACTIVE_MEMORY, now))),
    ]


def _with(added: Planted, now: datetime) -> Body:
    return _request(frame_of((*NEUTRAL, added), now))


def _request(view: View, described_as: View | None = None) -> Body:
    material = material_for(QUESTION, PROFILE, briefing=Briefing(MEMORIES), tools=TOOLS, focus=FOCUS)
    return request_for(view, material, PROFILE, described_as=described_as).body()


def _checks(control: Body, treatment: Body, **changes: Change) -> tuple[Check, ...]:
    """A channel that `changes` does not name must stay the same."""
    before, after = asdict(Reading.of(control)), asdict(Reading.of(treatment))
    return tuple(Check(name, changes.get(name, Change.SAME), before[name], after[name]) for name in before)
