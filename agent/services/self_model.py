"""Derives a turn's artifact from its ledger rows, off the hot path."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from agent.models import Artifact, Call, Turn
from frames.models import Delta, Event, EventKind
from kairo_core.db.statements import prepared
from kairo_core.ledger import hashing

MOST_EDGES = 96
MOST_BYTES = 96_000
MOST_BRANCHES = 8
NEVER_AVAILABLE = "what the model computed between its prompt and its reply"

Edge = tuple[str, str, str]


@dataclass(frozen=True, slots=True)
class Change:
    node: str
    label: str
    revision: int | None
    causes: Sequence[int]


def derive(turn: Turn) -> None:
    """It links to the artifact that the turn was shown and copies none of it, so its size is flat at any depth."""
    shown = next(iter(_shown_to(turn.pk)), None)
    artifact = Artifact(
        persona_id=turn.persona_id,
        turn=turn,
        session_id=turn.session_id,
        shown=shown.uid if shown else None,
        depth=shown.depth + 1 if shown else 1,
        body=_body(turn),
    )
    Artifact.objects.bulk_create([artifact], ignore_conflicts=True)


def _body(turn: Turn) -> str:
    events, calls = _events_of(turn.uid), _calls_of(turn.pk)
    changes = [_change(*row) for row in _deltas_of(turn.uid)]
    labels = {
        **{
            f"e{event.seq}": " ".join(filter(None, [event.kind, *map(event.details.get, ("store", "tool"))]))
            for event in events
        },
        **{f"c{call.seq}": f"{call.purpose} call on revision {call.revision}" for call in calls},
        **{change.node: change.label for change in changes},
    }
    edges = [edge for edge in _edges(events, calls, changes) if edge[0] in labels]
    branches = _attempts_at(turn.question_id, turn.pk)
    kept = edges[:MOST_EDGES]
    while True:
        nodes = {node: labels[node] for source, _, target in kept for node in (source, target)}
        content: dict[str, Any] = {
            "outcome": turn.status,
            "nodes": nodes,
            "edges": kept,
            "branches": [[str(uid), _fate(status)] for uid, status in branches[:MOST_BRANCHES]],
            "unavailable": list(_unavailable(turn, events, calls)),
            "left_out": {
                "edges": len(edges) - len(kept),
                "nodes": len(labels) - len(nodes),
                "branches": len(branches[MOST_BRANCHES:]),
            },
        }
        if len((body := hashing.canonical(content)).encode()) <= MOST_BYTES:
            return body
        kept = kept[: len(kept) // 2]


@prepared
def _shown_to(turn: int) -> QuerySet[Artifact]:
    return Artifact.objects.filter(exposures__call__turn=turn).only("uid", "depth")


@prepared
def _events_of(turn: UUID) -> QuerySet[Event]:
    return Event.objects.filter(candidate__uid=turn).order_by("seq")


@prepared
def _calls_of(turn: int) -> QuerySet[Call]:
    return Call.objects.filter(turn=turn).select_related("result").order_by("seq")


@prepared
def _deltas_of(turn: UUID) -> QuerySet[Delta, Any]:
    deltas = Delta.objects.filter(candidate__uid=turn).order_by("seq")
    return deltas.values_list("seq", "decision", "dimension", "reason", "revision", "detail")


@prepared
def _attempts_at(question: int, up_to: int) -> QuerySet[Turn, Any]:
    return Turn.objects.filter(question=question, pk__lte=up_to).order_by("-pk").values_list("uid", "status")


def _change(
    seq: int, decision: str, dimension: str, reason: str, revision: int | None, detail: str
) -> Change:
    causes = json.loads(detail).get("causes", ()) if detail else ()
    return Change(f"d{seq}", " ".join(filter(None, [decision, dimension, f"({reason})"])), revision, causes)


def _edges(events: Sequence[Event], calls: Sequence[Call], changes: Sequence[Change]) -> Iterator[Edge]:
    """The turn's spine first, so that a cut takes the detail."""
    if calls and changes:
        yield f"c{calls[-1].seq}", "led_to", changes[-1].node
    for event in events:
        if (asker := event.details.get("call")) is not None:
            yield f"c{asker}", "requested", f"e{event.seq}"
        elif event.kind != EventKind.APPRAISAL and (
            informed := next((c for c in calls if c.seq > event.seq), None)
        ):
            yield f"e{event.seq}", "informed", f"c{informed.seq}"
    for change in changes:
        yield from ((f"e{cause}", "caused", change.node) for cause in change.causes)
    unshown = {f"field:{change.revision}": change.node for change in changes if change.revision}
    for call in calls:
        refs = (ref for *_, provenance in call.details.get("latest", ()) for ref in provenance)
        yield from ((unshown.pop(ref), "shown_in", f"c{call.seq}") for ref in refs if ref in unshown)


def _fate(status: str) -> str:
    return {Turn.Status.ACCEPTED.value: "committed", Turn.Status.RUNNING.value: "open"}.get(
        status, "discarded"
    )


def _unavailable(turn: Turn, events: Sequence[Event], calls: Sequence[Call]) -> Iterator[str]:
    yield NEVER_AVAILABLE
    if not calls:
        yield "a model call: the turn ended before one was made"
    if any(not hasattr(call, "result") for call in calls):
        yield "a call's result: the process stopped during the call"
    if any("seal" not in call.details for call in calls):
        yield "the prompts: they were off the record"
    if any("failed" in event.details for event in events):
        yield "a retrieval: it failed"
    if turn.status != Turn.Status.ACCEPTED:
        yield "settlement: the candidate was discarded"
