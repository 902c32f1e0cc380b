"""Prometheus metrics, read from the database at each scrape, so that every web process gives the same."""

import shutil
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from math import ceil, nan
from typing import Any

from django.conf import settings
from django.db.models import Count, Max, Min, QuerySet
from django.utils import timezone
from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily as Gauge
from prometheus_client.registry import Collector

from agent.models import CallResult, Delivery, Import, PendingErasure, Turn
from agent.services.deliveries import worker
from agent.services.jobs.queue import unfinished
from agent.services.microcycle.ticks import last_tick
from kairo_core.models import Persona
from kairo_site.operations.readiness import readiness
from memory.embedding import pending_count

RECENT = timedelta(minutes=5)
# No index orders turns or calls by time, since each turn would pay for it. Their keys bound the search.
NEWEST_ROWS = 10_000
QUANTILES = (0.5, 0.95, 1)


def exposition() -> bytes:
    return generate_latest(Installation())


class Installation(Collector):
    def collect(self) -> Iterator[Gauge]:
        checks = readiness()
        yield _by("check", "kairo_ready", "1 if this process passes the check.", checks)
        free = shutil.disk_usage(settings.KAIRO_HOME).free
        yield Gauge("kairo_home_free_bytes", "Free space at KAIRO_HOME.", free)
        if checks["migrations"]:
            now = timezone.now()
            yield from (*_turns(now), *_model_calls(now), *_outbox(now), *_background())


def _turns(now: datetime) -> Iterator[Gauge]:
    running = Turn.objects.filter(status=Turn.Status.RUNNING)
    yield Gauge("kairo_turns_running", "Turns being answered.", running.count())
    overdue = running.filter(lease_until__lt=now).count()
    yield Gauge("kairo_turns_overdue", "Running turns whose lease has run out.", overdue)
    ended = _newest(Turn).filter(ended_at__gt=now - RECENT).values_list("status", "created_at", "ended_at")
    counts = Counter(status for status, _, _ in ended)
    endings = {status: counts[status] for status in Turn.Status.values if status != Turn.Status.RUNNING}
    yield _by("status", "kairo_recent_turns", "Turns that ended in the last five minutes.", endings)
    times = [(end - start).total_seconds() for status, start, end in ended if status == Turn.Status.ACCEPTED]
    yield _spread("kairo_recent_turn_seconds", "How long the accepted ones took.", times)


def _model_calls(now: datetime) -> Iterator[Gauge]:
    recent = _newest(CallResult).filter(at__gt=now - RECENT)
    calls = recent.values_list("first_token_ms", "prompt_tokens", "completion_tokens")
    yield Gauge("kairo_recent_model_calls", "Model calls that ended in the last five minutes.", len(calls))
    waits = [wait / 1000 for wait, _, _ in calls if wait is not None]
    yield _spread("kairo_recent_first_token_seconds", "Their time to the first token.", waits)
    tokens = {
        "prompt": sum(prompt or 0 for _, prompt, _ in calls),
        "completion": sum(completion or 0 for _, _, completion in calls),
    }
    yield _by("kind", "kairo_recent_tokens", "Their tokens, as the model's server counted them.", tokens)


def _outbox(now: datetime) -> Iterator[Gauge]:
    pending, abandoned = _by_destination(worker.pending()), _by_destination(worker.abandoned())
    yield _by("destination", "kairo_outbox_pending", "Deliveries still to make.", pending)
    yield _by("destination", "kairo_outbox_abandoned", "Deliveries that were given up.", abandoned)
    oldest = worker.pending().aggregate(at=Min("created_at"))["at"] or now
    age = (now - oldest).total_seconds()
    yield Gauge("kairo_outbox_oldest_seconds", "The age of the oldest pending delivery.", age)


def _background() -> Iterator[Gauge]:
    waiting = {
        "embeddings": pending_count(Persona.objects.all()),
        "erasures": PendingErasure.objects.count(),
        "imports": Import.objects.filter(ended_at=None).count(),
        "jobs": unfinished().count(),
    }
    yield _by("kind", "kairo_backlog", "Other work still to do.", waiting)
    tick = last_tick()
    yield Gauge(
        "kairo_last_tick_timestamp_seconds",
        "When a worker last ran beat's tick, or 0.",
        tick.timestamp() if tick else 0,
    )


def _newest(model: Any) -> Any:
    last = model.objects.aggregate(pk=Max("pk"))["pk"] or 0
    return model.objects.filter(pk__gt=last - NEWEST_ROWS)


def _by_destination(deliveries: QuerySet[Delivery]) -> dict[str, int]:
    counts = dict(deliveries.values_list("destination").annotate(Count("pk")))
    return {destination: counts.get(destination, 0) for destination in Delivery.Destination.values}


def _by(label: str, name: str, meaning: str, values: Mapping[str, float]) -> Gauge:
    gauge = Gauge(name, meaning, labels=[label])
    for key, value in values.items():
        gauge.add_metric([key], value)
    return gauge


def _spread(name: str, meaning: str, values: Sequence[float]) -> Gauge:
    ranked = sorted(values)
    quantiles = {str(q): ranked[ceil(q * len(ranked)) - 1] if ranked else nan for q in QUANTILES}
    return _by("quantile", name, meaning, quantiles)
