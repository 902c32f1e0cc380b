from datetime import UTC, datetime

import pytest

from agent.tasks import drain_outbox
from tests.archive.keeping import archived
from tests.model_server import calls, says


@pytest.fixture
def chat(idle_chat):
    archived(idle_chat.persona, "Logs go to C:\\tmp\\ ???", at=datetime(2023, 5, 24, tzinfo=UTC))
    archived(idle_chat.persona, "I bought two kayaks.", at=datetime(2024, 1, 9, tzinfo=UTC))
    return idle_chat


def result_of(chat, name, session=None, **arguments):
    chat.say("Look it up.", calls(name, **arguments), says("Done."), session=session)
    return chat.tool_results[0]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"query": "buying a kayak"}, "2024-01-09 00:00 the user said: I bought two kayaks."),
        ({"query": ":\\TMP", "exact": True}, "Logs go to"),
        ({"query": "???"}, "Logs go to"),
        ({"when": "May 2023"}, "Logs go to"),
        ({"query": "kayak", "when": "2023"}, "No record"),
        ({"query": "kayak two", "exact": True}, "No record"),
        ({"query": "kayak", "when": "whenever"}, "Error: when:"),
        ({}, "Error: Give a query"),
    ],
)
def test_the_archive_is_searched_by_words_or_literally_and_by_time(chat, arguments, expected):
    assert expected in result_of(chat, "search_archive", **arguments)


def test_a_temporary_chat_finds_chinese_by_both_tools(chat):
    chat.say("我下周要去东京出差")
    drain_outbox()
    session = chat.session(temporary=True)
    assert "我下周要去东京出差" in result_of(chat, "search_archive", session, query="东京")
    assert "我下周要去东京出差" in result_of(chat, "recall", session, query="我什么时候去东京？")
    assert "No memory matches" in result_of(chat, "recall", session, query="zeppelin")


def test_a_nul_or_a_lone_surrogate_leaves_search_working(chat):
    body = '{"text": "odd \\u0000 and \\ud800 walrus"}'
    chat.api.post(chat.url(f"sessions/{chat.session()}/turns/"), body, content_type="application/json")
    drain_outbox()
    assert "odd \ufffd and \ufffd walrus" in result_of(
        chat, "search_archive", query="\x00 AND \ud800", exact=True
    )
