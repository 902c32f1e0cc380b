"""Reads a whole export, telling its formats apart item by item."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from typing import Any
from uuid import UUID

from agent.maintenance.imports.formats import chatgpt, claude, openwebui
from agent.maintenance.imports.formats.fields import object_of
from agent.maintenance.imports.formats.transcript import REQUIRED, Lines
from agent.maintenance.imports.found import Conversation, Fate, Omission, Unreadable, conflict, failure
from agent.maintenance.imports.streams.files import DAMAGED, READ_ERRORS, Contents, Source
from agent.maintenance.imports.streams.values import Item, Values
from kairo_core.limits import MESSAGE_CHARS

GATHERED_LINES = 1000
GATHERED_CHARS = 4_000_000

ATTACHMENTS = "attachments"
TOO_LONG = f"A message may have at most {MESSAGE_CHARS:,} characters."
UNKNOWN = "This is not a conversation: it has no `mapping`, `chat_messages`, `history` or `session_id`."
LINKS_ONLY = (
    "This is Claude's list of download links. Download the conversations zip that it names, and import that."
)
MANIFEST_ONLY = "This is only ChatGPT's list of files. Import the zip or the folder that holds it."

Found = Conversation | Omission


class Export:
    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self.total_bytes = sum(source.size for source in contents.sources)
        self.read_bytes = 0
        self.has_files = bool(contents.sources)

    def __iter__(self) -> Iterator[Found]:
        yield from self._contents.faults
        yield from _gathered(found for source in self._contents.sources for found in self._read(source))

    def _read(self, source: Source) -> Iterator[Found]:
        with closing(Lines()) as lines:
            for number, item in enumerate(self._items(source), 1):
                # A whole export is often one line, and then only the item's number helps.
                place = f"{source.name}, " + (
                    f"item {number}" if item.line == 1 < number else f"line {item.line}"
                )
                try:
                    conversation = _conversation(item.value, lines)
                except Unreadable as error:
                    yield failure(error, place)
                else:
                    yield from _sifted(conversation, place)
                    yield conversation

    def _items(self, source: Source) -> Iterator[Item]:
        before, line = self.read_bytes, 1
        try:
            with source.open() as file:
                values = Values(file)
                for item in values:
                    self.read_bytes, line = before + values.read_bytes, item.line
                    yield item
        except READ_ERRORS:
            yield Item(line, Unreadable(DAMAGED))
        self.read_bytes = before + source.size


def _conversation(value: Any, lines: Lines) -> Conversation:
    if isinstance(value, Unreadable):
        raise value
    item = object_of(value)
    if "mapping" in item:
        return chatgpt.read(item)
    if "chat_messages" in item:
        return claude.read(item)
    if "history" in item or isinstance(item.get("chat"), dict):
        return openwebui.read(item)
    if any(name in item for name in REQUIRED):
        return lines.read(item)
    if "logical_files" in item:
        raise Unreadable(MANIFEST_ONLY)
    raise Unreadable(LINKS_ONLY if _links_to_zips(item) else UNKNOWN)


def _links_to_zips(item: dict[str, Any]) -> bool:
    written = str(item)
    return "data_files" in item or ("https://" in written and ".zip" in written)


def _sifted(conversation: Conversation, place: str) -> Iterator[Omission]:
    """Empties the nodes that cannot be imported, and accounts for each."""
    skipped: Counter[str] = Counter()
    yield from (conflict(place) for _ in range(conversation.conflicts))
    for node in conversation.nodes:
        node.place = place
        skipped[ATTACHMENTS] += node.attachments
        if len(node.text) > MESSAGE_CHARS:
            node.text = ""
            yield failure(TOO_LONG, place)
        elif not node.text.strip():
            node.text = ""
            skipped[node.skipped] += bool(node.skipped)
    for reason, count in (+skipped).items():
        yield Omission(Fate.SKIPPED, reason, place, count)


def _gathered(stream: Iterator[Found]) -> Iterator[Found]:
    """Joins nearby transcript lines of the same session."""
    waiting: dict[UUID, Conversation] = {}
    lines = chars = 0
    for found in stream:
        if isinstance(found, Omission) or not found.linear:
            yield found
            continue
        if waiting.setdefault(found.key, found) is not found:
            waiting[found.key].nodes += found.nodes
        lines, chars = lines + 1, chars + len(found.nodes[0].text)
        if lines >= GATHERED_LINES or chars >= GATHERED_CHARS:
            yield from waiting.values()
            waiting, lines, chars = {}, 0, 0
    yield from waiting.values()
