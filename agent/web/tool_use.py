"""A turn's tool calls, in words for the page."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from agent.models import Turn
from frames.models import Event, EventKind

# What to call a tool while it runs, and afterwards. Any other goes by its name.
LABELS = {
    "author_state": ("Taking a note", "Took a note"),
    "working_note": ("Making a working note", "Made a working note"),
    "remember": ("Remembering", "Remembered"),
    "recall": ("Searching memory", "Searched memory"),
    "search_archive": ("Searching past chats", "Searched past chats"),
}


@dataclass(frozen=True, slots=True)
class ToolUse:
    name: str
    state: str

    @property
    def label(self) -> str:
        during, after = LABELS.get(self.name, (f"Using {self.name}", f"Used {self.name}"))
        return {"running": f"{during}…", "done": after}.get(self.state, f"{during} failed")


def tools_used(turns: Sequence[Turn]) -> dict[UUID, list[ToolUse]]:
    events = Event.objects.filter(candidate__uid__in=[turn.uid for turn in turns], kind=EventKind.TOOL_RESULT)
    used = defaultdict(list)
    for event in events.select_related("candidate").order_by("seq"):
        if event.candidate:
            state = "done" if event.details.get("worked") else "failed"
            used[event.candidate.uid].append(ToolUse(event.details["tool"], state))
    return used
