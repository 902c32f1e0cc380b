"""What the live trials show. The one planned test is of the target's share of the completed trials."""

from collections.abc import Sequence
from dataclasses import dataclass

from agent.maintenance.causality.live import Arm, Trial
from agent.maintenance.causality.statistics import Share, fisher, newcombe, wilson

Interval = tuple[float, float]


@dataclass(frozen=True, slots=True)
class Tally:
    completed: int
    dropped: int
    chose_target: int
    interval: Interval | None


@dataclass(frozen=True, slots=True)
class Comparison:
    """Treatment against control. There is no difference to give if an arm completed no trial."""

    control: Tally
    treatment: Tally
    difference: float | None
    interval: Interval | None
    p: float | None
    drop_out_p: float


def compare(trials: Sequence[Trial]) -> Comparison:
    control, treatment = (_tally([trial for trial in trials if trial.arm == arm]) for arm in Arm)
    balance = fisher(*(Share(arm.dropped, arm.dropped + arm.completed) for arm in (treatment, control)))
    if not (control.completed and treatment.completed):
        return Comparison(control, treatment, None, None, None, balance)
    first, second = (Share(arm.chose_target, arm.completed) for arm in (treatment, control))
    return Comparison(
        control, treatment, first.rate - second.rate, newcombe(first, second), fisher(first, second), balance
    )


def by_target(trials: Sequence[Trial]) -> dict[str, Comparison]:
    targets = sorted({trial.target for trial in trials})
    return {target: compare([trial for trial in trials if trial.target == target]) for target in targets}


def _tally(trials: Sequence[Trial]) -> Tally:
    completed = [trial for trial in trials if trial.chosen]
    share = Share(sum(trial.chosen == trial.target for trial in completed), len(completed))
    return Tally(share.of, len(trials) - share.of, share.hits, wilson(share) if completed else None)
