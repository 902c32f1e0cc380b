"""What a model answered, in one shape whichever server sent it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ToolCall:
    """`arguments` is the text that the server sent, and may be invalid JSON."""

    id: str
    name: str
    arguments: str


@dataclass(frozen=True)
class Usage:
    """The server's own token counts; None where it gave none."""

    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    cached_tokens: int | None = None


@dataclass(frozen=True)
class Reply:
    """Has text, tool calls or both. The times count from the start of the call, retries included."""

    text: str
    reasoning: str
    tool_calls: tuple[ToolCall, ...]
    finish_reason: str
    usage: Usage
    first_token_ms: int | None
    total_ms: int
