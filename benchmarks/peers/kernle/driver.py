"""Runs in Kernle's own environment."""

import gc
from typing import Any
from uuid import uuid4

from kernle import Kernle, types

from benchmarks.memory import life
from benchmarks.peers.serving import serve

STACK = "benchmark"
BATCHED = ("episode", "note", "belief")


class Stack:
    def __init__(self) -> None:
        self.kernle = Kernle(stack_id=STACK, strict=False)
        gc.collect()  # as on Kairo's side

    def live(self, size: int) -> int:
        """Straight into its storage, as its own writers would date everything today."""
        storage, entries = self.kernle.storage, [entry for month in life.months(size) for entry in month]
        for kind in BATCHED:
            getattr(storage, f"save_{kind}s_batch")(
                [_record(entry) for entry in entries if entry.kind == kind]
            )
        for entry in entries:
            if entry.kind not in BATCHED:
                getattr(storage, f"save_{entry.kind}")(_record(entry))
        return sum(storage.get_stats()[f"{kind}s"] for kind in {entry.kind for entry in entries})

    def load(self, budget: int) -> int:
        """By default it also writes access counts. Kairo's load writes nothing, so that is turned off."""
        loaded = self.kernle.load(budget=budget, track_access=False)
        return sum(len(part) for part in loaded.values() if isinstance(part, list))


def _record(entry: life.Entry) -> Any:
    text, details = entry.text, entry.details
    own = {
        "episode": {
            "objective": text,
            "outcome": details.get("outcome", ""),
            "emotional_valence": details.get("valence"),
            "emotional_arousal": details.get("arousal"),
        },
        "note": {"content": text},
        "belief": {"statement": text},
        "goal": {"title": text, "status": details.get("status", "active")},
        "value": {"statement": text, "name": details.get("name")},
        "drive": {"drive_type": details.get("name")},
        "relationship": {
            "entity_name": details.get("entity"),
            "entity_type": "person",
            "relationship_type": "friend",
            "notes": text,
        },
    }[entry.kind]
    shared = {"id": str(uuid4()), "stack_id": STACK, "created_at": entry.at, "confidence": entry.confidence}
    return getattr(types, entry.kind.title())(**shared, **own, is_protected=bool(entry.protected))


serve(Stack)
