"""The public evidence report. Each string in it comes from Kairo's source, and none from a row or a setting."""

import hashlib
import json
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db.models import Count, Q, QuerySet, Sum
from django.utils import timezone

from agent.maintenance.ownership import owned_models
from agent.models import Call, CallResult, Delivery, Job, PersonaSettings, Turn
from agent.models.personas import Reflection
from frames.models import Delta, Event, EventKind, FieldVersion
from frames.rules.vocabulary import Decision, Dimension, Reason, Source
from kairo_core.db.connections import snapshot
from kairo_core.models import Persona
from memory.models import Kind, Memory

FORMAT, VERSION = "kairo-evidence", 1
CAVEAT = (
    "Kairo makes no claim about consciousness or experience. A field is operational state. "
    "A receipt shows only that text was in a prompt, not that the model used it."
)
PACKAGES = ("kairo_site", "agent", "frames", "memory", "archive", "kairo_core")
BREAKDOWNS: dict[str, tuple[QuerySet[Any], str, Iterable[str]]] = {
    "turns_by_status": (Turn.objects.all(), "status", Turn.Status),
    "turns_by_recall_gate": (Turn.objects.all(), "recall_gate", Turn.Gate),
    "events_by_kind": (Event.objects.all(), "kind", EventKind),
    "deltas_by_decision": (Delta.objects.all(), "decision", Decision),
    "deltas_by_reason": (Delta.objects.all(), "reason", Reason),
    "deltas_by_source": (Delta.objects.exclude(source=""), "source", Source),
    "fields_by_dimension": (FieldVersion.objects.filter(until=None), "delta__dimension", Dimension),
    "memories_by_kind": (Memory.objects.all(), "kind", Kind),
    "deliveries_by_status": (Delivery.objects.all(), "status", Delivery.Status),
    "jobs_by_status": (Job.objects.all(), "status", Job.Status),
}


def evidence_report(personas: Sequence[int]) -> dict[str, Any]:
    own = Q(persona__in=personas)
    with snapshot():
        rows = {model._meta.label_lower: model._base_manager.filter(own).count() for model in owned_models()}
        breakdowns = {
            name: _by(every.filter(own), column, known) for name, (every, column, known) in BREAKDOWNS.items()
        }
        return {
            "format": FORMAT,
            "version": VERSION,
            "date": timezone.now().date().isoformat(),
            "caveat": CAVEAT,
            "counts": {"personas": len(personas), "rows": rows, **breakdowns},
            "flags": _flags(personas),
            "compiler": _compiler(own),
            "sources": _sources(),
        }


def as_json(report: dict[str, Any]) -> str:
    return json.dumps(report, indent=2) + "\n"


def _by(rows: QuerySet[Any], column: str, known: Iterable[str]) -> dict[str, int]:
    """An imported persona's rows can hold any string, so one that Kairo does not know is not repeated."""
    names = {str(name) for name in known}
    counts: Counter[str] = Counter()
    for name, count in rows.order_by().values_list(column).annotate(Count("pk")):
        counts[name if name in names else "other"] += count
    return dict(sorted(counts.items()))


def _flags(personas: Sequence[int]) -> dict[str, Any]:
    chosen = PersonaSettings.objects.filter(persona__in=personas)
    switches = {
        "stance_authorship": Q(stance_authorship=True),
        "always_self_model": Q(always_self_model=True),
        "own_contract": ~Q(contract=""),
        "named_connection": Q(connection__isnull=False),
    }
    return {
        "cluster": bool(settings.KAIRO_CLUSTER),
        "default_model_is_embedded": not settings.KAIRO_MODEL_URL,
        "model_tools": settings.KAIRO_MODEL_TOOLS,
        "context_tokens": settings.KAIRO_CONTEXT_TOKENS,
        "embedder": bool(settings.KAIRO_EMBEDDER),
        "reflection": bool(settings.KAIRO_REFLECTION),
        "rate_limits": bool(settings.KAIRO_RATE_LIMITS),
        "debug": bool(settings.DEBUG),
        "personas_with": {
            "off_record": Persona.objects.filter(pk__in=personas, off_record=True).count(),
            **{name: chosen.filter(switch).count() for name, switch in switches.items()},
        },
        "personas_by_reflection": (
            _by(chosen, "reflection", Reflection) if settings.KAIRO_REFLECTION else {"off": len(personas)}
        ),
    }


def _compiler(own: Q) -> dict[str, Any]:
    """Not every server counts, so the estimate is given again for the calls that were counted."""
    counted = CallResult.objects.filter(own, prompt_tokens__isnull=False)
    return {
        "all_calls": _sums(
            Call.objects.filter(own), uncompiled="uncompiled_tokens", compiled="compiled_tokens"
        ),
        "counted_calls": _sums(
            counted, compiled="call__compiled_tokens", counted="prompt_tokens", cached="cached_tokens"
        ),
    }


def _sums(rows: QuerySet[Any], **columns: str) -> dict[str, int]:
    sums = rows.aggregate(
        calls=Count("pk"), **{name: Sum(column, default=0) for name, column in columns.items()}
    )
    return {name if name == "calls" else f"{name}_tokens": int(total) for name, total in sums.items()}


def _sources() -> dict[str, Any]:
    """SHA-256 of each module by its dotted name, and of them all."""
    modules = {}
    for package in PACKAGES:
        root = Path(sys.modules[package].__path__[0])
        for file in sorted(root.rglob("*.py")):
            name = ".".join((package, *file.relative_to(root).with_suffix("").parts))
            modules[name] = hashlib.sha256(file.read_bytes()).hexdigest()
    listing = "".join(f"{digest}  {name}\n" for name, digest in sorted(modules.items()))
    return {"sha256": hashlib.sha256(listing.encode()).hexdigest(), "modules": modules}
