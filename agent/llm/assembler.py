"""Folds a server's chunks into one reply. It has no socket and no clock."""

from typing import Any

from agent.llm import thinking
from agent.llm.faults import Fault, reported
from agent.llm.replies import Reply, Usage
from agent.llm.server import Server
from agent.llm.tool_calls import ToolCallDrafts
from agent.llm.wire import as_count, as_object, as_objects, as_text, mend
from kairo_core.limits import MESSAGE_CHARS

MAX_TOOL_CALLS = 32
FINISH_REASON_CHARS = 32

_FAILED_ENDINGS = {"error": Fault.SERVER_ERROR, "abort": Fault.CUT}
_EMPTY_ENDINGS = {"content_filter": Fault.FILTERED}


class Assembler:
    """Takes the chunks of a stream, or one unstreamed completion. The server is only named in errors."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._content: list[str] = []
        self._reasoning: list[str] = []
        self._calls = ToolCallDrafts()
        self._counts: dict[str, int] = {}
        self.output_chars = 0  # Of the answer, the reasoning and the tool calls together.
        self.finish_reason = ""

    @property
    def text(self) -> str:
        """The answer so far. It shrinks when a closing tag shows that it was reasoning."""
        content = "".join(self._content)
        awaits_its_pair = "\ud800" <= content[-1:] <= "\udbff"
        return thinking.answer_so_far(mend(content[:-1] if awaits_its_pair else content))

    def feed(self, chunk: object) -> None:
        if not isinstance(chunk, dict):
            raise Fault.MALFORMED.at(self._server)
        if chunk.get("error") or chunk.get("object") == "error":
            raise reported(self._server, chunk)
        self._note_usage(chunk)
        for choice in as_objects(chunk.get("choices"))[:1]:
            self._add_choice(choice)

    def reply(self, *, first_token_ms: int | None, total_ms: int) -> Reply:
        if not self.finish_reason:
            raise Fault.NO_FINISH.at(self._server)
        if fault := _FAILED_ENDINGS.get(self.finish_reason):
            raise fault.at(self._server)
        inline, text = thinking.split(mend("".join(self._content)))
        reasoning = "\n".join(filter(None, [mend("".join(self._reasoning)).strip(), inline]))
        calls = self._calls.finish()
        if not all(call.name for call in calls):
            raise Fault.MALFORMED.at(self._server)
        text = text if text.strip() else ""
        if not text and not calls:
            if reasoning and self.finish_reason == "length":
                raise Fault.ONLY_REASONING.at(self._server)
            raise _EMPTY_ENDINGS.get(self.finish_reason, Fault.NO_CONTENT).at(self._server)
        return Reply(
            text, reasoning, calls, self.finish_reason, Usage(**self._counts), first_token_ms, total_ms
        )

    def _add_choice(self, choice: dict[str, Any]) -> None:
        if choice.get("error"):
            raise reported(self._server, choice)
        whole = "delta" not in choice
        delta = as_object(choice.get("message" if whole else "delta"))
        # A server that sends both fields puts the same text in each.
        self._add(self._reasoning, as_text(delta.get("reasoning_content")) or as_text(delta.get("reasoning")))
        self._add(self._content, _text_of(delta.get("content")) or as_text(delta.get("refusal")))
        for part in as_objects(delta.get("content")):
            self._add(self._reasoning, _text_of(part.get("thinking")))
        for fragment in as_objects(delta.get("tool_calls")):
            self._count(self._calls.add(fragment, whole=whole))
            if len(self._calls) > MAX_TOOL_CALLS:
                raise Fault.TOO_MANY_CALLS.at(self._server)
        if reason := as_text(choice.get("finish_reason")):
            self.finish_reason = mend(reason[:FINISH_REASON_CHARS])

    def _add(self, pieces: list[str], piece: str) -> None:
        if piece:
            pieces.append(piece[: MESSAGE_CHARS - self.output_chars])
            self._count(len(piece))

    def _count(self, chars: int) -> None:
        self.output_chars += chars
        if self.output_chars > MESSAGE_CHARS:
            raise Fault.TOO_LONG.at(self._server)

    def _note_usage(self, chunk: dict[str, Any]) -> None:
        usage, timings = as_object(chunk.get("usage")), as_object(chunk.get("timings"))
        for name, value in (
            ("prompt_tokens", usage.get("prompt_tokens")),
            ("completion_tokens", usage.get("completion_tokens")),
            ("cached_tokens", timings.get("cache_n")),
            ("cached_tokens", as_object(usage.get("prompt_tokens_details")).get("cached_tokens")),
        ):
            if (count := as_count(value)) is not None:
                self._counts[name] = count


def _text_of(content: object) -> str:
    """Content is a string, or a list of parts."""
    return as_text(content) or "".join(as_text(part.get("text")) for part in as_objects(content))
