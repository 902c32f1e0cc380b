"""Picks the memories that fit a budget."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from operator import attrgetter
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from kairo_core.db.batches import batched
from kairo_core.text.words import estimate_tokens
from memory.currency import Currency, Line
from memory.loading.lines import ECHOES, HEADINGS, echo, heading, line
from memory.loading.priority import priority_at
from memory.models import Kind, Memory
from memory.records.details import SUMMARY_WEIGHTS

DEFAULT_BUDGET = 8000
ECHO_SHARE = 0.1
MOST_ECHOES = 20
# This share of the budget is split evenly among the kinds, so that none can crowd out the others.
RESERVED = 0.5
# In tokens. They say how many of one kind are worth reading.
USUAL_LINE, SHORTEST_LINE = 25, 2


class Ranked(NamedTuple):
    pk: int
    kind: str
    priority: float
    tokens: int


@dataclass(frozen=True, slots=True)
class Item:
    id: UUID
    kind: str
    text: str
    priority: float
    tokens: int
    said_at: datetime


@dataclass(frozen=True, slots=True)
class Loaded:
    text: str
    tokens: int
    items: list[Item]
    echoes: list[Item]


def load(
    memories: QuerySet[Memory],
    budget: int = DEFAULT_BUDGET,
    now: datetime | None = None,
    zone: tzinfo = UTC,
    currency: Currency | None = None,
) -> Loaded:
    """The best of one persona's `memories`, in at most `budget` tokens of rendered text. It writes nothing."""
    ranked = _ranked(memories.filter(footing__isnull=False), budget, now or timezone.now())
    everything = sum(entry.tokens for entry in ranked) + sum(
        map(_heading_tokens, {entry.kind for entry in ranked})
    )
    chosen = _choose(ranked, budget if everything <= budget else int((1 - ECHO_SHARE) * budget))
    missed = [entry for entry in ranked if entry.pk not in chosen][:MOST_ECHOES]
    rows = _rows([*chosen, *(entry.pk for entry in missed)])
    rows = _current(rows, currency) if currency and currency.has_doubts else rows
    items = [_item(entry, rows[entry.pk], zone) for entry in chosen.values() if entry.pk in rows]
    items.sort(key=attrgetter("priority"), reverse=True)
    # The stored sizes chose them. The text itself is what counts, and a memory may have changed since.
    while estimate_tokens(text := _rendered(items)) > budget:
        items.pop()
    echoes = _echoes(
        ((entry, rows[entry.pk]) for entry in missed if entry.pk in rows and not rows[entry.pk].is_marked),
        budget - estimate_tokens(text),
    )
    if echoes:
        text += heading(ECHOES) + "".join(echo.text for echo in echoes)
    order = list(HEADINGS)
    return Loaded(text, estimate_tokens(text), sorted(items, key=lambda item: order.index(item.kind)), echoes)


def _ranked(loadable: QuerySet[Memory], budget: int, now: datetime) -> list[Ranked]:
    """Each kind's best, best first."""
    scored = (
        loadable.annotate(priority=priority_at(now)).values_list(*Ranked._fields).order_by("-priority", "-pk")
    )
    ranked = []
    for kind in HEADINGS:
        rivals = scored.exclude(pk__in=_stood_in_for(loadable)) if kind == Kind.SUMMARY else scored
        ranked += _enough(rivals.filter(kind=kind), budget)
    return sorted(
        ranked, key=lambda entry: (entry.kind == Kind.CHECKPOINT, entry.priority, entry.pk), reverse=True
    )


def _enough(best: QuerySet[Memory, Any], budget: int) -> list[Ranked]:
    """As many as would fill the budget, and its echoes, alone. The database weighs them all to find these."""
    for size in (USUAL_LINE, SHORTEST_LINE):
        most = budget // size + 2 * MOST_ECHOES
        found = list(map(Ranked._make, best[:most]))
        if (
            len(found) < most
            or sum(entry.tokens for entry in found[:-MOST_ECHOES] if entry.tokens <= budget) > budget
        ):
            break
    return found


def _stood_in_for(loadable: QuerySet[Memory]) -> list[int]:
    """The summaries whose period lies within a higher one's."""
    periods = [
        (pk, SUMMARY_WEIGHTS[details["scope"]], details["start"], details["end"])
        for pk, details in loadable.filter(kind=Kind.SUMMARY).values_list("pk", "details")
    ]
    higher = [period for period in periods if period[1] > SUMMARY_WEIGHTS["month"]]
    return [
        pk
        for pk, weight, start, end in periods
        if any(above > weight and first <= start and end <= last for _, above, first, last in higher)
    ]


def _choose(ranked: Sequence[Ranked], budget: int) -> dict[int, Ranked]:
    """First the best of each kind, then more of each within its own reserve, and then the best of the rest."""
    chosen: dict[int, Ranked] = {}
    spent: defaultdict[str, int] = defaultdict(int)
    leaders = list({entry.kind: entry for entry in reversed(ranked)}.values())
    headings = {entry.kind: _heading_tokens(entry.kind) for entry in leaders}
    share = budget / max(len(leaders), 1)
    for entries, limit in (
        (ranked[:1], budget),
        (leaders, share),
        (ranked, RESERVED * share),
        (ranked, budget),
    ):
        for entry in entries:
            cost = entry.tokens + (0 if spent[entry.kind] else headings[entry.kind])
            if cost <= budget and spent[entry.kind] + cost <= limit and entry.pk not in chosen:
                chosen[entry.pk] = entry
                spent[entry.kind] += cost
                budget -= cost
    return chosen


def _heading_tokens(kind: str) -> int:
    return estimate_tokens(heading(HEADINGS[kind]))


class Row(NamedTuple):
    uid: UUID
    text: str
    gloss: str
    said_at: datetime
    # Whether its text goes on with what came later, which an echo would cut off.
    is_marked: bool = False


def _current(rows: Mapping[int, Row], currency: Currency) -> Mapping[int, Row]:
    memories = (memory for batch in batched(rows) for memory in Memory.objects.filter(pk__in=batch))
    verdicts = {memory.pk: currency.judge(Line.of(memory)) for memory in memories}
    return {
        pk: rows[pk]._replace(text=verdict.marked(rows[pk].text), is_marked=bool(verdict.overtaken))
        for pk, verdict in verdicts.items()
        if verdict.is_shown
    }


def _rows(keys: Iterable[int]) -> Mapping[int, Row]:
    columns = Memory.objects.values_list("pk", "uid", "text", "gloss", "said_at")
    return {row[0]: Row(*row[1:]) for batch in batched(keys) for row in columns.filter(pk__in=batch)}


def _item(entry: Ranked, row: Row, zone: tzinfo) -> Item:
    text = line(entry.kind, row.text, row.gloss, row.said_at.astimezone(zone))
    return Item(row.uid, entry.kind, text, entry.priority, entry.tokens, row.said_at)


def _rendered(items: Sequence[Item]) -> str:
    """Within a kind the oldest comes first, so that what a reader meets last is the newest."""
    lines: defaultdict[str, list[str]] = defaultdict(list)
    for item in sorted(items, key=attrgetter("said_at")):
        lines[item.kind].append(item.text)
    headed = (heading(title) + "".join(lines[kind]) for kind, title in HEADINGS.items() if lines[kind])
    return "".join(headed)


def _echoes(missed: Iterable[tuple[Ranked, Row]], budget: int) -> list[Item]:
    budget -= estimate_tokens(heading(ECHOES))
    echoes = []
    for entry, row in missed:
        text = echo(row.text)
        if (tokens := estimate_tokens(text)) <= budget:
            budget -= tokens
            echoes.append(Item(row.uid, entry.kind, text, entry.priority, tokens, row.said_at))
    return echoes
