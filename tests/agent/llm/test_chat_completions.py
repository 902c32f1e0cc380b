import pytest

from agent.llm.chat_completions import ChatCompletions
from agent.llm.replies import ToolCall
from agent.llm.requests import Message, Options, Request, Shape, Text, ToolResult, ToolSpec

CLOCK = ToolSpec("clock", "Gives the time.", {"type": "object"})
PLAIN = ChatCompletions()


def test_each_kind_of_part_has_its_place_in_the_body():
    messages = (
        Message("user", (Text("What time"), Text(" is it?"))),
        Message("assistant", (Text(""), ToolCall("a", "clock", "{}"), ToolCall("b", "clock", "{}"))),
        Message("user", (ToolResult("a", "Noon."), ToolResult("b", "Still noon."))),
    )
    body = Request(Options(PLAIN, "m", 50, (CLOCK,)), "Be brief.", messages, 0.5).body()
    assert [(m["role"], m["content"], m.get("tool_call_id")) for m in body["messages"]] == [
        ("system", "Be brief.", None),
        ("user", "What time is it?", None),
        ("assistant", "", None),
        ("tool", "Noon.", "a"),
        ("tool", "Still noon.", "b"),
    ]
    assert [call["id"] for call in body["messages"][2]["tool_calls"]] == ["a", "b"]
    assert (body["max_tokens"], body["temperature"], body["tools"][0]["function"]["name"]) == (
        50,
        0.5,
        "clock",
    )


@pytest.mark.parametrize(
    "options",
    [
        Options(PLAIN, "m", 50),
        Options(ChatCompletions("max_completion_tokens"), "m", 9, shape=Shape("label", {"type": "object"})),
        Options(PLAIN, "m", 50, (CLOCK, ToolSpec("bare", extra={"strict": True}))),
        Options(PLAIN, "m", 50, extra={"seed": 1, "response_format": {"type": "json_object"}}),
    ],
)
def test_recorded_options_read_back_whole(options):
    assert PLAIN.read_options(options.dialect.write_options(options)) == options
