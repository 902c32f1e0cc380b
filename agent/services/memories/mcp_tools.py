"""The services that change nothing, access counts included."""

from itertools import islice
from typing import Any

from pydantic import Field

from agent.context.tools.base import validated
from agent.interfaces.mcpserver.services import Answer, Borrower, service
from agent.services.memories.operations import Arguments, Context
from agent.services.memories.reviews import READINGS
from archive.api.views import ArchiveEntrySerializer
from archive.literal import find, locate
from frames.api.serializers import SnapshotSerializer
from frames.store.committed import described
from kairo_core.dates.zones import zone_of
from kairo_core.errors import Refused
from kairo_core.limits import QUERY_CHARS
from memory.api.loading import LARGEST_BUDGET
from memory.api.recall import RecallHitSerializer
from memory.loading import load as loading
from memory.privacy import visible_to
from memory.recall.granted import recall_for

MOST_RESULTS = 50
# A message can be far longer than the reader's window.
ENTRY_CHARS = 2000
FIELD_PARTS = ("dimension", "key", "value", "persistence", "scope", "source", "quote")


class Loading(Arguments):
    budget: int = Field(loading.DEFAULT_BUDGET, ge=1, le=LARGEST_BUDGET, description="In tokens")


class Query(Arguments):
    query: str = Field(min_length=1, max_length=QUERY_CHARS)
    limit: int = Field(10, ge=1, le=MOST_RESULTS)


class Reviewing(Arguments):
    at: str = Field(description="help lists what there is")
    arguments: dict[str, Any] = Field(default_factory=dict)


@service(Loading, open_to_entities=True)
def load(borrower: Borrower, asked: Loading) -> Answer:
    """The memories that matter most, with the latest checkpoint first. Call it when you start work."""
    memories = visible_to(borrower.persona, borrower.entity)
    loaded = loading.load(memories, asked.budget, zone=zone_of(borrower.persona.owner))
    return loaded.text or "There are no memories to load within this budget."


@service(Query, open_to_entities=True)
def recall(borrower: Borrower, asked: Query) -> Answer:
    """Search memory by meaning. It gives only what is relevant, best first."""
    found = recall_for(borrower.persona, borrower.entity, asked.query, asked.limit)
    hits = RecallHitSerializer([hit for hit in found.hits if hit.relevant], many=True).data
    results = [{name: hit[name] for name in ("id", "kind", "text", "said_at", "speaker")} for hit in hits]
    return {"results": results, **({"degraded": found.degraded} if found.degraded else {})}


@service(Query)
def search_archive(borrower: Borrower, asked: Query) -> Answer:
    """Find literal text, in any letter case, in the transcripts of earlier chats. Newest first."""
    found = list(islice(find(borrower.persona, asked.query), asked.limit))
    entries = ArchiveEntrySerializer(found, many=True).data
    return {"results": [{**entry, "text": _around(entry["text"], asked.query)} for entry in entries]}


@service(Arguments)
def frame(borrower: Borrower, _asked: Arguments) -> Answer:
    """The persona's present state: its beliefs, goals, preferences and attention, each with its source."""
    snapshot = SnapshotSerializer(described(borrower.persona, None)).data
    fields = [{part: field[part] for part in FIELD_PARTS if field[part]} for field in snapshot["fields"]]
    return {"revision": snapshot["revision"], "fields": fields}


@service(Reviewing)
def review_memory(borrower: Borrower, asked: Reviewing) -> Answer:
    """Look over memory, with ids: the newest of a kind, a memory's sources, what is fading, suggestions, trust."""
    if asked.at == "help":
        return "".join(
            f"{name}({', '.join(reading.arguments.model_fields)}): {reading.description}\n"
            for name, reading in READINGS.items()
        )
    if (wanted := READINGS.get(asked.at)) is None:
        raise Refused(f"There is no such thing. There are: {', '.join(READINGS)}.")
    return str(wanted.run(Context(borrower.persona), validated(wanted.arguments, asked.arguments)))


def _around(text: str, query: str) -> str:
    if len(text) <= ENTRY_CHARS:
        return text
    start = max(locate(text, query) - ENTRY_CHARS // 4, 0)
    end = start + ENTRY_CHARS
    return ("…" if start else "") + text[start:end] + ("…" if end < len(text) else "")
