"""Turns Kernle's records into memories that cite each other as the records did."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from agent.maintenance.portability.kernle.shapes import Record
from kairo_core.errors import Invalid
from memory.models import Actor, Kind, Memory, Source
from memory.records.details import parse
from memory.records.drafts import Draft

SEED_MARK = "context:kernle_seed"


class Conversion:
    def __init__(self, now: datetime) -> None:
        self.now = now
        self.remarks: Counter[str] = Counter()
        self._by_ref: dict[str, Memory] = {}
        self._by_id: defaultdict[str, list[Record]] = defaultdict(list)

    def memories(self, records: Iterable[Record]) -> list[Memory]:
        """Unsaved, in the records' order. One that was superseded has its successor in `superseded_by`."""
        made = [(record, self._memory(record)) for record in records if self._is_wanted(record)]
        for record, memory in made:
            memory.derived_from = self.refs(record.derived_from)
            memory.source_episodes = self.refs(record.source_episodes, Kind.EPISODE)
            if older := self._by_ref.get(f"{record.KIND}:{record.supersedes}"):
                self._supersede(older, memory)
            newer = self._by_ref.get(f"{record.KIND}:{record.superseded_by}")
            if newer or not record.is_active:
                self._supersede(memory, newer)
        return [memory for _, memory in made]

    def refs(self, refs: Iterable[str], kind: str = "") -> list[str]:
        """A source that the export lacks stays as an annotation. `kind` is that of an id with no prefix."""
        named = (ref if ":" in ref or not kind else f"{kind}:{ref}" for ref in refs)
        return [self._by_ref[ref].ref if ref in self._by_ref else f"kernle:{ref}" for ref in named]

    def draft(self, record: Record) -> Draft:
        text, details = record.words, record.details
        for name in _misfits(record.KIND, details):
            value = details.pop(name)
            text += f"\n{name}: {'; '.join(value) if isinstance(value, list) else value}"
            self.remarks["Details that Kairo has no room for, kept in their memory's text"] += 1
        return Draft(
            kind=record.KIND,
            text=text,
            details=details,
            said_at=record.created_at,
            confidence=record.confidence,
            protected=record.is_protected,
            source_type=Source.SEED if _is_seed(record) else Source.IMPORT,
            source_entity=record.source_entity,
        )

    def _is_wanted(self, record: Record) -> bool:
        if not record.words.strip():
            reason = "Records with no text, left out"
        elif record in self._by_id[record.id]:
            reason = "Records that repeat an earlier one, left out"
        elif record.KIND == Kind.BELIEF and _is_seed(record) and not record.derived_from:
            reason = "Seed beliefs with no provenance, left out"
        else:
            return True
        self.remarks[reason] += 1
        return False

    def _memory(self, record: Record) -> Memory:
        memory = self.draft(record).as_memory(Actor.OWNER, self.now)
        memory.times_accessed, memory.last_accessed_at = record.times_accessed, record.last_accessed
        memory.confirmed_at, memory.speaker = record.last_interaction, getattr(record, "speaker", "")
        memory.processed_at = self.now if record.processed else None
        self.remarks.update(f"Kairo has no place for {what}, left out" for what in record.unkept)
        if record.id:
            self._by_id[record.id].append(record)
        if f"{record.KIND}:{record.id}" in self._by_ref:
            self.remarks["Records with the id of another, kept without it"] += 1
        elif record.id:
            memory.external_id, memory.origin = record.id, f"kernle:{record.KIND}:{record.id}"
            self._by_ref[f"{record.KIND}:{record.id}"] = memory
        return memory

    def _supersede(self, older: Memory, newer: Memory | None) -> None:
        if newer is not older:
            older.superseded_by = newer or older.superseded_by
            older.superseded_at = older.superseded_by.said_at if older.superseded_by else self.now


def _is_seed(record: Record) -> bool:
    return record.source_type == "seed" or any(ref.startswith(SEED_MARK) for ref in record.derived_from)


def _misfits(kind: Kind, details: dict[str, Any]) -> list[str]:
    try:
        parse(kind, details)
    except Invalid as error:
        return sorted({place.partition(".")[0] for place in error.fields["details"]})
    return []
