"""The dialect of OpenAI's chat completions, which most servers speak."""

from collections.abc import Iterator
from dataclasses import dataclass

from agent.llm.replies import ToolCall
from agent.llm.requests import Json, Message, Options, Request, Shape, ToolResult, ToolSpec
from agent.llm.wire import as_object, as_objects, as_text

STREAMING = {"stream": True, "stream_options": {"include_usage": True}}


@dataclass(frozen=True, slots=True)
class ChatCompletions:
    limit_parameter: str = "max_tokens"
    name: str = "chat_completions"

    def body(self, request: Request) -> Json:
        system = [{"role": "system", "content": request.system}] if request.system else []
        messages = [*system, *(entry for message in request.messages for entry in _entries(message))]
        sampling = {} if request.temperature is None else {"temperature": request.temperature}
        return {**self.write_options(request.options), "messages": messages, **sampling}

    def write_options(self, options: Options) -> Json:
        written = {"model": options.model, **STREAMING, self.limit_parameter: options.most_tokens}
        if options.tools:
            written["tools"] = [{"type": "function", "function": _function(tool)} for tool in options.tools]
        if options.shape:
            written["response_format"] = {"type": "json_schema", "json_schema": options.shape._asdict()}
        return {**written, **options.extra}

    def read_options(self, written: Json) -> Options:
        extra = {name: value for name, value in written.items() if name not in STREAMING}
        limit = "max_completion_tokens" if "max_completion_tokens" in extra else "max_tokens"
        tools = [read_tool(as_object(tool.get("function"))) for tool in as_objects(extra.pop("tools", None))]
        shape = as_object(as_object(extra.get("response_format")).get("json_schema"))
        if is_plain := shape.keys() == set(Shape._fields):
            del extra["response_format"]
        model, most_tokens = extra.pop("model", ""), extra.pop(limit, 0)
        return Options(
            ChatCompletions(limit),
            model,
            most_tokens,
            tuple(tools),
            Shape(**shape) if is_plain else None,
            extra,
        )


def read_tool(function: Json) -> ToolSpec:
    rest = dict(function)
    return ToolSpec(
        as_text(rest.pop("name", "")), rest.pop("description", None), rest.pop("parameters", None), rest
    )


def written_call(call: ToolCall) -> Json:
    return {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}


def _function(tool: ToolSpec) -> Json:
    told = {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
    return {**{key: value for key, value in told.items() if value is not None}, **tool.extra}


def _entries(message: Message) -> Iterator[Json]:
    if results := [part for part in message.parts if isinstance(part, ToolResult)]:
        yield from ({"role": "tool", "tool_call_id": each.call_id, "content": each.text} for each in results)
    elif calls := [written_call(part) for part in message.parts if isinstance(part, ToolCall)]:
        yield {"role": message.role, "content": message.text, "tool_calls": calls}
    else:
        yield {"role": message.role, "content": message.text}
