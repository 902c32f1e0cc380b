import json

import pytest

from tests.agent.tooling import offer_test_tools
from tests.model_server import calls, calls_many, chunks, delta


@pytest.fixture
def chat(idle_chat, monkeypatch):
    offer_test_tools(monkeypatch)
    return idle_chat


def replayed(model):
    return [call for message in model.requests[-1]["messages"] for call in message.get("tool_calls", ())]


@pytest.mark.parametrize(
    ("name", "arguments", "told"),
    [
        ("gauge", '{"q": ', "not valid JSON"),
        ("gauge", "[1]", "one JSON object"),
        ("gauge", '{"q": NaN}', "not finite"),
        ("gauge", '{"q": ' + "[" * 70 + "]" * 70 + "}", "64 levels"),
        ("author_state", '{"kind": "whim", "key": "k"}', "kind: Input should be 'belief'"),
        ("author_state", '{"kind": "goal"}', "key: Field required"),
        ("teleport", '{"q": ', "There is no such tool. There are: "),
    ],
)
def test_a_malformed_call_gets_an_error_and_is_replayed_as_valid_json(chat, model, name, arguments, told):
    turn = chat.say("Hello.", calls_many((name, arguments)))
    assert turn["status"] == "accepted"
    assert told in chat.tool_results[0]
    assert [type(json.loads(call["function"]["arguments"])) for call in replayed(model)] == [dict]
    assert chat.fields("actions") == {}


def test_arguments_are_read_as_the_model_means_them(chat):
    loose = '{"kind": "goal", "key": "a\\u0000\\ud800", "value": 42, "quote": null}'
    chat.say("Hello.", calls_many(("author_state", loose), ("look_back", "")))
    assert chat.fields("goals")["a\ufffd\ufffd"]["value"] == "42"
    assert "serviced in May" in chat.tool_results[1]


def test_parallel_calls_with_one_index_each_get_their_result(chat, model):
    def call(key):
        function = {
            "name": "author_state",
            "arguments": json.dumps({"kind": "goal", "key": key, "value": "v"}),
        }
        return delta(tool_calls=[{"index": 0, "id": key, "type": "function", "function": function}])

    chat.say("Hello.", chunks(call("a"), call("b"), delta("tool_calls")))
    answered = [
        message["tool_call_id"] for message in model.requests[-1]["messages"] if message["role"] == "tool"
    ]
    assert answered == [call["id"] for call in replayed(model)]
    assert set(chat.fields("goals")) == {"a", "b"}


@pytest.mark.parametrize(("rounds", "status"), [(7, "accepted"), (8, "failed")])
def test_a_turn_has_at_most_eight_model_calls(chat, model, rounds, status):
    turn = chat.say("Hello.", *(calls("gauge") for _ in range(rounds)))
    assert (turn["status"], len(model.requests)) == (status, 8)
    assert ("after 8 calls" in (turn["error"] or "")) == (status == "failed")


def test_a_tools_output_cannot_close_its_marker(chat):
    chat.say("Hello.", calls("gauge"))
    assert chat.tool_results[0].startswith("<kairo:data>")
    assert chat.tool_results[0].count("</kairo:data>") == 1


def test_a_tool_that_raises_is_measured_and_goes_last(chat, model, caplog):
    def offered():
        return [tool["function"]["name"] for tool in model.requests[-1]["tools"]]

    chat.say("Hello.", calls("gauge"))
    assert offered().index("gauge") < offered().index("look_back")
    turn = chat.say("Hello.", *(calls("gauge", q="break") for _ in range(3)))
    assert turn["status"] == "accepted"
    assert "unavailable (RuntimeError)" in chat.tool_results[0]
    assert "private detail" not in caplog.text + chat.tool_results[0]
    assert chat.fields("actions")["reliability of gauge"]["value"] == "1 of 4 calls worked"
    assert offered()[-1] == "gauge"


def test_schemas_hold_nothing_that_strict_servers_refuse(chat, model):
    chat.say("Hello.")
    tools = {tool["function"]["name"]: tool["function"]["parameters"] for tool in model.requests[0]["tools"]}
    assert list(tools["author_state"]["properties"]) == [
        "operation",
        "kind",
        "key",
        "value",
        "persistence",
        "quote",
    ]
    assert tools["author_state"]["properties"]["persistence"]["enum"] == [
        "turn",
        "session",
        "workspace",
        "global",
    ]
    assert not [word for word in ("$ref", "$defs", "anyOf") if word in json.dumps(tools["author_state"])]
