"""What goes wrong for users of similar products, where it takes more than one part of Kairo to get it right."""

import json

import pytest

from tests.agent.interfaces.console.history import settle
from tests.model_server import Pause, calls_many, chunks, delta


@pytest.mark.parametrize("thought", [{"reasoning_content": "Let me see"}, {"content": "<think>Let me see"}])
def test_a_stop_during_reasoning_shows_none_of_it_and_the_next_turn_works(idle_chat, thought):
    chat, session = idle_chat, idle_chat.session()
    waiting = chat.start("Think hard.", chunks(delta(**thought), pause := Pause()), session=session)
    pause.wait_reached()
    stopped = chat.post(f"turns/{chat.running_turn(session)['id']}/cancel/")
    assert (stopped["status"], stopped["answer"]) == ("cancelled", "")
    assert [stopped] == [waiting.result()] == chat.rows(f"sessions/{session}/turns/")

    assert chat.say("Go on.", session=session)["answer"] == "Noted."
    sent = json.dumps(chat.model.requests[-1])
    assert ("Think hard." in sent, "Let me see" in sent) == (True, False)


def test_half_a_tool_call_is_in_no_later_request(idle_chat):
    first = idle_chat.say("Look it up.", calls_many(("recall", '{"q": ')))
    assert idle_chat.say("Thanks.", session=first["session"])["status"] == "accepted"
    assert not any(message.get("tool_calls") for message in idle_chat.model.requests[-1]["messages"])


def test_one_user_erases_everything_and_anothers_rows_and_searches_are_unchanged(idle_chat):
    robin, sam = idle_chat, idle_chat.another_user()
    session = robin.say("My locker code is ZX-48213.")["session"]
    sam.say("My locker code is ZX-48213.")
    settle()

    def sams():
        found = [sam.rows(f"~/{path}/", q="ZX-48213") for path in ("archive", "recall", "memories")]
        return [[row["text"] for row in rows] for rows in found], sam.get("~/verify/")

    before = sams()
    assert all(before[0])
    robin.post("~/erase/", text="ZX-48213")
    for path in (f"sessions/{session}/", "~/"):
        assert robin.api.delete(robin.url(path)).status_code in (200, 204)
    assert sams() == before
