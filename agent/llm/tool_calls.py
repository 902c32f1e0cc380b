"""Puts tool calls together from their fragments, however the server numbers them."""

import json
import secrets
from dataclasses import dataclass
from typing import Any

from agent.llm.replies import ToolCall
from agent.llm.wire import as_count, as_object, as_text, mend, parse

ID_CHARS = 9  # Mistral's templates take only ids of nine letters and digits.


@dataclass
class _Draft:
    id: str
    index: int | None
    name: str = ""
    arguments: str = ""

    def is_followed_by(self, name: str, arguments: str) -> bool:
        """Whether a fragment starts another call, on a server whose ids and indexes do not tell."""
        adds_something = name != self.name or bool(arguments.strip())
        return bool(name and self.name) and adds_something and isinstance(parse(self.arguments), dict)


class ToolCallDrafts:
    def __init__(self) -> None:
        self._drafts: list[_Draft] = []

    def __len__(self) -> int:
        return len(self._drafts)

    def add(self, fragment: dict[str, Any], *, whole: bool) -> int:
        """Takes in a fragment, or a whole call, and returns the number of characters that it added."""
        function = as_object(fragment.get("function"))
        call_id, index = as_text(fragment.get("id")), as_count(fragment.get("index"))
        name, arguments = as_text(function.get("name")), _serialised(function.get("arguments"))
        if not (call_id or name or arguments):
            return 0
        added = len(arguments)
        draft = None if whole else self._continued(call_id, index, name)
        if draft is None or draft.is_followed_by(name, arguments):
            draft = _Draft(call_id, index)
            self._drafts.append(draft)
            added += len(call_id)
        if name != draft.name:  # Some servers repeat the name in each fragment.
            draft.name += name
            added += len(name)
        draft.arguments += arguments
        return added

    def _continued(self, call_id: str, index: int | None, name: str) -> _Draft | None:
        known = [draft for draft in self._drafts if not call_id or draft.id == call_id]
        if indexed := [draft for draft in known if index is not None and draft.index == index]:
            return indexed[-1]
        starts_at_new_index = index is not None and bool(name)
        return known[-1] if known and not starts_at_new_index else None

    def finish(self) -> tuple[ToolCall, ...]:
        calls: dict[str, ToolCall] = {}
        for draft in self._drafts:
            call_id = mend(draft.id)
            if not call_id or call_id in calls:
                call_id = secrets.token_hex(ID_CHARS)[:ID_CHARS]
            arguments = mend(draft.arguments) if draft.arguments.strip() else "{}"
            calls[call_id] = ToolCall(call_id, mend(draft.name), arguments)
        return tuple(calls.values())


def _serialised(arguments: object) -> str:
    if arguments is None or isinstance(arguments, str):
        return arguments or ""
    return json.dumps(arguments, ensure_ascii=False)
