"""The dashboard's charts, in the shape that Unfold hands to Chart.js. Each reads only the newest rows."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from statistics import median
from typing import Any, NamedTuple

from agent.models import CallResult, Delivery, Turn
from frames.models import Delta
from kairo_core.console.newest_rows import newest

TURNS, CALLS, DELTAS, DELIVERIES = 500, 100, 1000, 200
MOST_BARS = 30
DAY, HOUR = timedelta(days=1), timedelta(hours=1)
# These read on a light page and on a dark one.
TEAL, INDIGO, AMBER, RED, GREY = "#14b8a6", "#6366f1", "#f59e0b", "#ef4444", "#8b929e"
OUTCOMES = {"accepted": TEAL, "failed": RED, "cancelled": AMBER, "running": INDIGO}

Series = Mapping[str, tuple[str, Sequence[float | None]]]


class Ended(NamedTuple):
    """A model call's result, by the columns that give it."""

    at: datetime
    first_token_ms: int | None
    total_ms: int
    call__compiled_tokens: int
    prompt_tokens: int | None
    cached_tokens: int | None


@dataclass(frozen=True)
class Chart:
    """`summary` says in words what it shows. One with no labels is not drawn."""

    title: str
    summary: str
    labels: Sequence[str] = ()
    series: Series | None = None
    kind: str = "line"

    def data(self) -> str:
        datasets = [
            {"label": name, "data": values, "borderColor": colour, "backgroundColor": colour}
            for name, (colour, values) in (self.series or {}).items()
        ]
        return json.dumps({"labels": self.labels, "datasets": datasets})

    def options(self) -> str:
        axis = {"stacked": self.kind == "bar", "border": {"display": False}}
        ticks = {"color": GREY, "maxTicksLimit": 5}
        legend = {"position": "bottom", "labels": {"color": GREY, "boxWidth": 10, "boxHeight": 10}}
        times = any(label[0].isdigit() for label in self.labels)
        return json.dumps(
            {
                "animation": False,
                "maintainAspectRatio": False,
                "interaction": {"mode": "index", "intersect": False},
                "datasets": {
                    "bar": {"maxBarThickness": 36},
                    "line": {"borderWidth": 1.5, "pointRadius": 1.5},
                },
                "plugins": {"legend": legend},
                "scales": {
                    "x": axis | {"grid": {"display": False}, "ticks": _along(times)},
                    "y": axis | {"beginAtZero": True, "ticks": ticks | {"precision": 0}},
                },
            }
        )


def _along(times: bool) -> dict[str, Any]:
    """Times can be thinned out, and names cannot."""
    return {"color": GREY} | ({"maxTicksLimit": 4, "maxRotation": 0} if times else {"autoSkip": False})


def charts_of(personas: Sequence[int]) -> list[Chart]:
    calls = list(map(Ended._make, _oldest_first(CallResult, personas, "seq", CALLS, *Ended._fields)))
    return [
        _outcomes(_oldest_first(Turn, personas, "pk", TURNS, "created_at", "status")),
        _latency(calls),
        _decisions(_oldest_first(Delta, personas, "seq", DELTAS, "decision")),
        _tokens(calls),
        _cache(calls),
        _lag(_oldest_first(Delivery, personas, "pk", DELIVERIES, "created_at", "delivered_at")),
    ]


def _oldest_first(model: Any, personas: Sequence[int], recency: str, most: int, *columns: str) -> list[Any]:
    return [row[1:] for row in reversed(newest(model.objects.all(), personas, recency, most, columns))]


def _outcomes(turns: Sequence[tuple[datetime, str]]) -> Chart:
    title = "Turns and their outcomes"
    if not turns:
        return Chart(title, "No turn yet. Say something in the chat, or run kairo demo.")
    first, last = min(turns)[0], max(turns)[0]
    step, shape = (HOUR, "%m-%d %H:00") if last - first < DAY else (DAY, "%Y-%m-%d")
    bars = min(max((last - first) // step + 2, 7), MOST_BARS)
    labels = [f"{last - back * step:{shape}}" for back in reversed(range(bars))]
    counts = Counter((label, status) for at, status in turns if (label := f"{at:{shape}}") in labels)
    totals = Counter(status for _, status in counts.elements())
    series = {
        status: (colour, [counts[label, status] for label in labels])
        for status, colour in OUTCOMES.items()
        if totals[status]
    }
    said = ", ".join(f"{count:,} {status}" for status, count in totals.most_common())
    return Chart(title, f"The newest {totals.total():,}: {said}.", labels, series, "bar")


def _decisions(deltas: Sequence[tuple[str]]) -> Chart:
    title, counts = "Deltas by decision", dict(Counter(decision for (decision,) in deltas).most_common())
    if not counts:
        return Chart(title, "Nothing has been proposed yet.")
    applied, rejected = counts.get("applied", 0), counts.get("rejected", 0)
    summary = f"The newest {len(deltas):,}: {applied:,} applied, {rejected:,} rejected."
    return Chart(title, summary, list(counts), {"deltas": (TEAL, list(counts.values()))}, "bar")


def _latency(calls: Sequence[Ended]) -> Chart:
    title, answered = "Latency of model calls", [call for call in calls if call.first_token_ms is not None]
    if not answered:
        return Chart(title, "No model has answered yet.")
    times, first, whole, *_ = zip(*answered, strict=True)
    summary = f"Medians of {len(times)}: {median(first):,.0f} ms to the first token, {median(whole):,.0f} ms in all."
    return Chart(
        title, summary, _labels(times), {"first token, ms": (TEAL, first), "whole, ms": (INDIGO, whole)}
    )


def _tokens(calls: Sequence[Ended]) -> Chart:
    title = "Estimated against counted tokens"
    if not calls:
        return Chart(title, "No call has ended yet.")
    times, _, _, estimated, counted, _ = zip(*calls, strict=True)
    summary = "The server counted none of these prompts."
    if ratios := [guess / count for guess, count in zip(estimated, counted, strict=True) if count]:
        summary = (
            f"Over {len(ratios)} prompts, the median estimate is {median(ratios):.0%} of the server's count."
        )
    return Chart(
        title, summary, _labels(times), {"estimated": (INDIGO, estimated), "counted": (TEAL, counted)}
    )


def _cache(calls: Sequence[Ended]) -> Chart:
    title, known = (
        "Cache reuse",
        [call for call in calls if call.prompt_tokens and call.cached_tokens is not None],
    )
    if not known:
        return Chart(title, "The server has reported no use of its prefix cache.")
    times, *_, counted, cached = zip(*known, strict=True)
    read = [max(count - reused, 0) for count, reused in zip(counted, cached, strict=True)]
    summary = f"{sum(cached) / sum(counted):.0%} of the tokens of {len(times)} prompts came from the cache."
    return Chart(title, summary, _labels(times), {"reused": (TEAL, cached), "read anew": (GREY, read)}, "bar")


def _lag(deliveries: Sequence[tuple[datetime, datetime | None]]) -> Chart:
    title = "Outbox lag"
    lags = [(at, round((done - at).total_seconds() * 1000)) for at, done in deliveries if done]
    if not lags:
        return Chart(title, "Nothing has been delivered lately.")
    times, waits = zip(*lags, strict=True)
    summary = (
        f"{len(waits)} deliveries waited a median of {median(waits):,.0f} ms, and at most {max(waits):,} ms."
    )
    return Chart(title, summary, _labels(times), {"wait, ms": (AMBER, waits)})


def _labels(times: Sequence[datetime]) -> list[str]:
    return [f"{at:%m-%d %H:%M}" for at in times]
