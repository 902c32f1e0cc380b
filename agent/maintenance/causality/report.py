"""The experiment's results, as data and as tables."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any

from agent.maintenance.causality.analysis import Comparison, Interval, Tally, by_target, compare
from agent.maintenance.causality.designs import Check, DesignResult, Value
from agent.maintenance.causality.live import Requests, Trial


@dataclass(frozen=True, slots=True)
class LiveRun:
    model: str
    date: datetime
    seed: int
    per_arm: int
    requests: Requests
    trials: list[Trial] = field(default_factory=list)


def designs_data(outcomes: Sequence[DesignResult]) -> list[dict[str, Any]]:
    return [
        {
            "design": outcome.number,
            "name": outcome.name,
            "passed": outcome.passed,
            "checks": [{**asdict(c), "observed": c.observed, "passed": c.passed} for c in outcome.checks],
        }
        for outcome in outcomes
    ]


def live_data(run: LiveRun) -> dict[str, Any]:
    return {
        "model": run.model,
        "date": run.date.isoformat(timespec="seconds"),
        "seed": run.seed,
        "trials_per_arm": run.per_arm,
        "finished": len(run.trials) == 2 * run.per_arm,
        "result": asdict(compare(run.trials)),
        "by_target": {target: asdict(result) for target, result in by_target(run.trials).items()},
        "requests": [
            {"arm": arm, "target": tool, "body": body} for (arm, tool), body in run.requests.items()
        ],
        "trials": [asdict(trial) for trial in run.trials],
    }


def designs_table(outcomes: Sequence[DesignResult]) -> str:
    rows = [("Design", "Channel", "Control", "Treatment", "Must be", "Result")]
    for outcome in outcomes:
        for position, check in enumerate(outcome.checks):
            design = "" if position else f"{outcome.number}. {outcome.name}"
            values = (_brief(check.control), _brief(check.treatment))
            rows.append((design, check.channel, *values, check.expected, _verdict(check)))
    return _table(rows)


def live_table(run: LiveRun) -> str:
    result = compare(run.trials)
    rows = [("Arm", "Chose the target", "95% interval", "Dropped out")]
    rows += _arm_rows("", result)
    for target, part in by_target(run.trials).items():
        rows += _arm_rows(f", target {target}", part)
    lines = [f"5. Live: {run.model}, {run.per_arm} trials an arm, seed {run.seed}", _table(rows)]
    if result.difference is not None:
        lines.append(
            f"Difference {result.difference:+.1%} ({_span(result.interval)}); "
            f"Fisher's exact test, two-sided, p = {result.p:.3g}"
        )
    return "\n".join([*lines, f"Balance of drop-outs: p = {result.drop_out_p:.3g}"])


def _arm_rows(suffix: str, result: Comparison) -> list[tuple[str, str, str, str]]:
    arms = (("control", result.control), ("treatment", result.treatment))
    return [(name + suffix, _chosen(arm), _span(arm.interval), str(arm.dropped)) for name, arm in arms]


def _chosen(arm: Tally) -> str:
    rate = f" ({arm.chose_target / arm.completed:.1%})" if arm.completed else ""
    return f"{arm.chose_target} of {arm.completed}{rate}"


def _span(interval: Interval | None) -> str:
    return "{:.1%} to {:.1%}".format(*interval) if interval else "none"


def _brief(value: Value) -> str:
    if not value:
        return "none"
    if isinstance(value, tuple):
        return f"{value[0]} first"
    return f"{len(value.encode())} bytes" if isinstance(value, str) else str(value)


def _verdict(check: Check) -> str:
    return "ok" if check.passed else f"FAILED: {check.observed}"


def _table(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
