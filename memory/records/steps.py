"""Notes what an answer's decisions changed, so that they can be undone and done again with its branch.

A column goes back only if it still has the value that the answer left. So a later decision, by anyone, stands.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db import IntegrityError, transaction
from django.db.models import Model, Q, QuerySet

from kairo_core.models import Persona
from memory.models import Actor, Change, Epoch, Kind, Memory, Step, Suggestion, Trust
from memory.records.writer import Writer, watcher

Columns = dict[str, Any]
Table = Step.Table

MODELS: dict[str, type[Model]] = {
    Table.MEMORY: Memory,
    Table.SUGGESTION: Suggestion,
    Table.EPOCH: Epoch,
    Table.TRUST: Trust,
}
# Superseding is not among these: it follows the memory that did it.
COLUMNS = {
    Table.MEMORY: (
        "forgotten_at", "forgotten_by", "protected", "confidence", "confirmed_at", "derived_from",
        "access_grants", "subject_ids", "consent_grants",
    ),
    Table.SUGGESTION: ("status", "decided_by", "decided_at"),
    Table.EPOCH: ("number", "name", "reason", "declared_by", "started_at", "ended_at", "closed_by", "snapshot"),
    Table.TRUST: ("source", "domain", "score", "assessed_at", "assessed_by", "evidence"),
}  # fmt: skip
COUNTERS = ("uses", "success_rate", "reinforcements")
# A suggestion that its answer no longer makes. With no time of decision, it may be made again.
UNMADE = {"status": Suggestion.Status.DISMISSED.value, "decided_by": Actor.SYSTEM.value, "decided_at": None}


@contextmanager
def noted(persona: Persona, answer: str) -> Iterator[None]:
    """Use it under the stack's lock."""
    before = {table: _rows(table, Q(persona=persona)) for table in COLUMNS if table != Table.MEMORY}
    memories: dict[UUID, Columns | None] = {}

    def watch(memory: Memory) -> None:
        if memory.uid not in memories:
            memories[memory.uid] = _rows(Table.MEMORY, Q(uid=memory.uid)).get(memory.uid)

    token = watcher.set(watch)
    try:
        yield
    finally:
        watcher.reset(token)
    own = Q(origin__startswith=answer)
    changed = _rows(
        Table.MEMORY, Q(uid__in=[uid for uid, old in memories.items() if old]) | (Q(uid__in=memories) & ~own)
    )
    found = [(Table.MEMORY, uid, memories[uid], after) for uid, after in changed.items()]
    for table, old in before.items():
        unseen = UNMADE if table == Table.SUGGESTION else None
        found += [
            (table, uid, old.get(uid, unseen), new) for uid, new in _rows(table, Q(persona=persona)).items()
        ]
    Step.objects.bulk_create(_step(persona, answer, *each) for each in found if each[2] != each[3])


def replay(writer: Writer, answer: str, *, undo: bool, for_good: bool) -> list[tuple[Memory, Step]]:
    """Returns the memories among them. One that the answer added is for the caller to set aside."""
    memories = []
    waiting = Step.objects.filter(persona=writer.persona, answer=answer, undone=not undo)
    for step in waiting.order_by("-pk" if undo else "pk"):
        # What was forgotten stays so, and an erasure must still find what cites the messages.
        if for_good and (step.after.get("forgotten_at") or "derived_from" in step.after):
            continue
        # An epoch cannot open again, or come back, once another has taken its place.
        with suppress(IntegrityError), transaction.atomic():
            if _apply(writer, step, undo):
                step.undone = undo
                step.save(update_fields=("undone",))
                if step.table == Table.MEMORY:
                    memories += [(memory, step) for memory in Memory.objects.filter(uid=step.row)]
    return memories


def _apply(writer: Writer, step: Step, undo: bool) -> bool:
    model, present = MODELS[step.table], _rows(step.table, Q(uid=step.row)).get(step.row)
    row: QuerySet[Any] = model._default_manager.filter(uid=step.row)
    if step.before is None:
        return step.table == Table.MEMORY or _make_or_remove(writer, step, row, present, undo)
    left, wanted = (step.after, step.before) if undo else (step.before, step.after)
    if present is None or any(present.get(name) != value for name, value in left.items()):
        return False
    if step.table == Table.MEMORY:
        _change(writer, row.get(), wanted)
    else:
        row.update(**wanted)
    return True


def _make_or_remove(
    writer: Writer, step: Step, row: QuerySet[Any], present: Columns | None, undo: bool
) -> bool:
    if undo:
        return present == step.after and bool(row.delete()[0])
    made = row.create(persona=writer.persona, uid=step.row, **step.after)
    if step.table == Table.EPOCH:
        since = Memory.objects.filter(
            persona=writer.persona, kind__in=Kind.values, said_at__gte=made.started_at
        )
        since.update(epoch=made)
    return True


def _change(writer: Writer, memory: Memory, wanted: Columns) -> None:
    for name, value in wanted.items():
        if name in COUNTERS:
            memory.details[name] = value
        else:
            setattr(memory, name, Memory._meta.get_field(name).to_python(value))  # type: ignore[union-attr]
    forgetting = Change.Action.FORGOTTEN if memory.forgotten_at else Change.Action.RECOVERED
    writer.save(memory, forgetting if "forgotten_at" in wanted else Change.Action.UPDATED)
    writer.regrant(memory)


def _rows(table: str, which: Q) -> dict[UUID, Columns]:
    names = COLUMNS[Table(table)]
    found = {}
    for row in (
        MODELS[table]
        ._default_manager.filter(which)
        .values("uid", *names, *(["details"] if table == Table.MEMORY else []))
    ):
        counts = {name: value for name, value in row.pop("details", {}).items() if name in COUNTERS}
        uid = row.pop("uid")
        found[uid] = {
            name: v.isoformat() if isinstance(v, datetime) else v for name, v in row.items()
        } | counts
    return found


def _step(
    persona: Persona, answer: str, table: str, row: UUID, before: Columns | None, after: Columns
) -> Step:
    if before is not None:
        after = {name: value for name, value in after.items() if before.get(name) != value}
        before = {name: before.get(name) for name in after}
    elif table == Table.MEMORY:
        after = {}
    return Step(persona=persona, answer=answer, table=table, row=row, before=before, after=after)
