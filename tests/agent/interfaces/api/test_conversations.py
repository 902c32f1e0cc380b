import json

import pytest
from asgiref.sync import async_to_sync
from channels.db import database_sync_to_async as in_thread
from django.utils import timezone

from agent.engine.endings import fail_expired
from agent.models import Message, Turn
from tests.agent.interfaces.console.history import settle
from tests.agent.interfaces.web.sessions import long_session
from tests.model_server import Pause, fails, says_slowly
from tests.stored import holders_of

SAID = [
    {"role": "user", "text": "The boiler is a Vitodens.", "speaker": "Ana", "at": "2023-05-24T10:00:00Z"},
    {"role": "assistant", "text": "A sound choice.", "model": "other", "external_id": "a-2"},
]


def add(chat, session, messages=SAID, **headers):
    return chat.api.post(chat.url(f"sessions/{session}/messages/"), {"messages": messages}, headers=headers)


def test_added_messages_reach_history_archive_and_memory_with_no_model_call(idle_chat):
    chat, session = idle_chat, idle_chat.session(workspace="house")
    first, second = add(chat, session).json()["messages"]
    assert first.items() >= SAID[0].items()
    assert second.items() >= (SAID[1] | {"parent": first["id"], "turn": None}).items()
    assert chat.get(f"messages/{first['id']}/") == first
    settle()
    assert [(row["speaker"], row["ts"]) for row in chat.rows("~/archive/", q="vitodens")] == [
        ("Ana", SAID[0]["at"])
    ]
    assert "a-2" in [row["external_id"] for row in chat.rows("~/recall/", q="sound choice")]
    assert (chat.model.requests, chat.frame()["revision"]) == ([], 0)
    assert [row["id"] for row in chat.rows("sessions/", q="BOILER")] == [session]
    assert [row["name"] for row in chat.rows("~/workspaces/")] == ["house"]

    assert chat.say("Go on", fails(400), session=session)["status"] == "failed"
    assert "A sound choice." in json.dumps(chat.model.requests[-1])
    assert add(chat, session, SAID[1:]).status_code == 201
    assert chat.say("And then?", session=session)["status"] == "accepted"
    settle()
    assert chat.faults() == []


def test_messages_are_added_once_and_whole_or_not_at_all(idle_chat):
    chat, session, key = idle_chat, idle_chat.session(), {"Idempotency-Key": "k"}
    assert add(chat, session, **key).json() == add(chat, session, **key).json()
    for other in (SAID[:1], SAID[::-1], SAID * 2):
        assert "already used" in add(chat, session, other, **key).json()["detail"]
    for wrong in ({"text": " "}, {"role": "system"}, {"at": "2999-01-01T00:00:00Z"}, {"role": "assistant"}):
        assert add(chat, session, [SAID[1], SAID[0] | wrong]).status_code == 400
    assert Message.objects.count() == 2

    running = chat.start("Wait", says_slowly("One", pause := Pause()), session=session)
    pause.wait_reached()
    assert add(chat, session).status_code == 409
    pause.release()
    running.result()


def test_off_the_record_added_messages_leave_no_words(idle_chat):
    session = idle_chat.session(temporary=True)
    told = [{"role": "user", "text": "Quokkas", "speaker": "Quokka fan", "external_id": "quokka-1"}]
    assert add(idle_chat, session, told).json()["messages"][0]["text"] == "Quokkas"
    settle()
    assert holders_of("quokka") == []


@pytest.mark.parametrize("in_this_process", [True, False])
def test_a_client_that_lost_its_stream_joins_it_again(idle_chat, monkeypatch, in_this_process):
    chat, session = idle_chat, idle_chat.session()
    running = chat.start("Count", says_slowly("One", pause := Pause(), " two."), session=session)
    pause.wait_reached()
    path = chat.url(f"turns/{chat.running_turn(session)['id']}/stream/")
    if not in_this_process:
        monkeypatch.setattr("agent.engine.runner.live_turn", lambda _uid: None)

    @async_to_sync
    async def events(response):
        lines = []
        async for frame in response.streaming_content:
            lines += frame.decode().splitlines()
            pause.release()
        kinds, data = ([line.partition(" ")[2] for line in lines if line.startswith(s)] for s in ("ev", "da"))
        return list(zip(kinds, map(json.loads, data), strict=True))

    *before, (last, turn) = events(chat.api.get(path, headers={"Last-Event-ID": "1"}))
    assert (last, turn) == ("ended", running.result())
    assert "started" not in dict(before)
    assert "".join(data["text"] for kind, data in before if kind == "text") == "One two." * in_this_process
    assert events(chat.api.get(path))[-1] == ("ended", turn)


def test_joining_a_turn_whose_process_died_changes_nothing_and_ends_with_the_sweep(idle_chat, monkeypatch):
    monkeypatch.setattr("agent.engine.runner.POLL_SECONDS", 0)
    session, [question] = long_session(idle_chat.persona, 1)
    turn = Turn.objects.create(
        persona=session.persona, session=session, question=question, lease_until=timezone.now()
    )

    @async_to_sync
    async def follow(frames):
        assert await anext(frames) == b": waiting\n\n"
        assert await in_thread(fail_expired)(Turn.objects.all()) == 1
        assert b"Kairo stopped before" in await anext(frames)

    follow(idle_chat.api.get(idle_chat.url(f"turns/{turn.uid}/stream/")).streaming_content)


def test_a_session_takes_back_what_it_gave_and_follows_its_workspaces_new_name(idle_chat):
    chat, path = idle_chat, f"sessions/{idle_chat.session(workspace='house')}/"
    chat.session(workspace="work")
    assert chat.patch(path, **chat.get(path) | {"title": "Boiler"})["off_record"] is False
    assert chat.api.patch(chat.url(path), {"temporary": True}).status_code == 400

    house = f"workspaces/{chat.rows('~/workspaces/')[0]['id']}/"
    for name in ("work", " ", "x" * 101):
        assert list(chat.api.patch(chat.url(house), {"name": name}).json()) == ["name"]
    assert chat.patch(house, name="home") == chat.get(house)
    assert chat.get(path)["workspace"] == "home"


def test_a_bad_cursor_and_a_fault_of_no_one_field_have_one_shape_everywhere(idle_chat):
    chat, session = idle_chat, idle_chat.session()
    for path in ("sessions/", "~/memories/", "~/archive/", f"sessions/{session}/messages/"):
        for cursor in ("x", "cD14", session):
            response = chat.api.get(chat.url(path), {"cursor": cursor})
            assert (response.status_code, response.json().keys()) == (400, {"cursor"}), (path, cursor)
    assert chat.api.post(chat.url("~/erase/"), {}).json() == {"detail": "Give either `text` or `message`."}
