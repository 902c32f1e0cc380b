"""The tools that only MCP clients have. The model's of the same names depend on its turn, and answer in prose."""

from dataclasses import replace
from itertools import islice
from typing import Any

from pydantic import Field

from agent.services.memories.lines import current_hits, line_of_entry
from agent.services.tools import Arguments, Caller, To, tool
from agent.sessions.scope import fields_in_sight, hidden_chats
from archive.api.views import ArchiveEntrySerializer
from archive.exchanges import exchanges
from archive.literal import find, locate
from frames.api.serializers import SnapshotSerializer
from frames.store.committed import described
from kairo_core.limits import QUERY_CHARS
from memory.api.loading import LARGEST_BUDGET
from memory.api.recall import RecallHitSerializer
from memory.loading import load as loading
from memory.models import Kind
from memory.recall.granted import recall_for
from memory.records import actions, suggestions
from memory.records.drafts import Draft

MOST_RESULTS = 50
# A message can be far longer than the reader's window.
ENTRY_CHARS = 2000
FIELD_PARTS = ("dimension", "key", "value", "persistence", "scope", "source", "quote")


class Loading(Arguments):
    budget: int = Field(loading.DEFAULT_BUDGET, ge=1, le=LARGEST_BUDGET, description="In tokens")


class Query(Arguments):
    query: str = Field(min_length=1, max_length=QUERY_CHARS)
    limit: int = Field(10, ge=1, le=MOST_RESULTS)


class Remembering(Arguments):
    text: str
    kind: Kind = Kind.NOTE
    details: dict[str, Any] = Field(
        default_factory=dict,
        description='Those of its kind. With {"attribute": "home city"}, a note replaces the older one on that.',
    )


class Checkpointing(Arguments):
    task: str
    pending: list[str] = Field(default_factory=list, description="What is left to do")
    context: str = ""


@tool(
    Loading,
    "The memories that matter most, with the latest checkpoint first. Call it when you start work.",
    To.CLIENT,
    To.ENTITY,
    read_only=True,
)
def load(caller: Caller, asked: Loading) -> object:
    loaded = loading.load(caller.memories, asked.budget, zone=caller.zone, currency=caller.currency())
    return loaded.text or "There are no memories to load within this budget."


@tool(
    Query,
    "Search memory by meaning. It gives only what is relevant, best first.",
    To.CLIENT,
    To.ENTITY,
    read_only=True,
)
def recall(caller: Caller, asked: Query) -> object:
    found = recall_for(caller.persona, caller.entity, asked.query, asked.limit, caller.sight)
    relevant = current_hits(caller.persona, [hit for hit in found.hits if hit.relevant], caller.currency())
    hits = RecallHitSerializer(relevant, many=True).data
    results = [{name: hit[name] for name in ("id", "kind", "text", "said_at", "speaker")} for hit in hits]
    return {"results": results, **({"degraded": found.degraded} if found.degraded else {})}


@tool(
    Query,
    "Find literal text, in any letter case, in the transcripts of earlier chats. Newest first.",
    To.CLIENT,
    read_only=True,
)
def search_archive(caller: Caller, asked: Query) -> object:
    currency, found = caller.currency(), exchanges(entry.pk for entry in find(caller.persona, asked.query))
    hidden = set(hidden_chats(caller.persona, caller.sight))
    judged = ((each.entry, currency.judge(line_of_entry(each.entry, each.question))) for each in found)
    results = (
        {**ArchiveEntrySerializer(entry).data, "text": verdict.marked(_around(entry.text.body, asked.query))}
        for entry, verdict in judged
        if verdict.is_shown and entry.session not in hidden
    )
    return {"results": list(islice(results, asked.limit))}


@tool(
    Arguments,
    "The persona's present state: its beliefs, goals, preferences and attention, each with its source.",
    To.CLIENT,
    read_only=True,
)
def frame(caller: Caller, _asked: Arguments) -> object:
    present = described(caller.persona, None)
    seen = fields_in_sight(caller.persona, {field.address: field for field in present.fields}, caller.sight)
    snapshot = SnapshotSerializer(replace(present, fields=list(seen.values()))).data
    fields = [{part: field[part] for part in FIELD_PARTS if field[part]} for field in snapshot["fields"]]
    return {"revision": snapshot["revision"], "fields": fields}


@tool(Remembering, "Add a memory, or reinforce the one that says the same.", To.CLIENT, To.ENTITY)
def remember(caller: Caller, asked: Remembering) -> object:
    return _add(caller, Draft(kind=asked.kind, text=asked.text, details=asked.details))


@tool(
    Checkpointing,
    "Save where the work stands, in place of the last checkpoint. The next load begins with it.",
    To.CLIENT,
    To.ENTITY,
)
def checkpoint(caller: Caller, asked: Checkpointing) -> object:
    details = {"pending": asked.pending, "context": asked.context}
    return _add(caller, Draft(kind=Kind.CHECKPOINT, text=asked.task, details=details))


def _add(caller: Caller, draft: Draft) -> object:
    if caller.entity:
        return suggestions.contribute(caller.persona, caller.entity, draft)
    return actions.record(caller.persona, draft, caller.by).memory


def _around(text: str, query: str) -> str:
    if len(text) <= ENTRY_CHARS:
        return text
    start = max(locate(text, query) - ENTRY_CHARS // 4, 0)
    end = start + ENTRY_CHARS
    return ("…" if start else "") + text[start:end] + ("…" if end < len(text) else "")
