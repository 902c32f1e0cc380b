"""A turn's tool calls, in words for the page."""

from dataclasses import dataclass

# What to call a tool while it runs, and afterwards. Any other goes by its name.
LABELS = {
    "author_state": ("Taking a note", "Took a note"),
    "working_note": ("Making a working note", "Made a working note"),
    "remember": ("Remembering", "Remembered"),
    "review_memory": ("Looking through memory", "Looked through memory"),
    "tend_memory": ("Tidying memory", "Tidied memory"),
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
