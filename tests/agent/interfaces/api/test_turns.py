import asyncio
import json

import pytest
from django.apps import apps
from django.contrib import admin
from django.urls import reverse
from rest_framework.test import APIClient

from agent.models import Connection
from agent.services.accounts.users import add_user, ensure_owner
from kairo_core.models import LedgerRow, Persona
from tests.chatting import client_of
from tests.model_server import authors, says

OWN_APPS = ("kairo_core", "frames", "memory", "archive", "agent")


def events_of(response):
    async def read():
        return b"".join([chunk async for chunk in response.streaming_content]).decode()

    frames = [
        dict(line.split(": ", 1) for line in frame.splitlines())
        for frame in asyncio.run(read()).split("\n\n")
    ]
    return [(int(frame["id"]), frame["event"], json.loads(frame["data"])) for frame in frames if frame]


def test_a_turn_streams_as_numbered_events(chat):
    chat.model.script(says("A long and winding answer."))
    url = chat.url(f"sessions/{chat.session()}/turns/")
    events = events_of(chat.api.post(url, {"text": "Hello."}, headers={"Accept": "text/event-stream"}))
    assert [number for number, _, _ in events] == list(range(1, len(events) + 1))
    assert "".join(data["text"] for _, kind, data in events if kind == "text") == "A long and winding answer."
    assert (events[-1][1], events[-1][2]["status"]) == ("ended", "accepted")


def test_a_refused_stream_is_json(chat):
    url = chat.url(f"sessions/{chat.session()}/turns/")
    response = chat.api.post(url, {"text": " "}, headers={"Accept": "text/event-stream"})
    assert (response.status_code, response.json()) == (400, {"detail": "A message needs some text."})


def test_slugs_are_unique_for_a_user_only(chat):
    chat.post("personas/", slug="wren", name="Wren")
    chat.another_user().post("personas/", slug="wren")
    assert "slug" in chat.api.post(chat.url("personas/"), {"slug": "wren"}).json()
    assert [persona["slug"] for persona in chat.rows("personas/")] == ["kairo", "wren"]


def test_a_personas_settings_reach_its_contract(chat):
    chat.patch("~/", name="Wren", how_to_answer="In Welsh.")
    chat.say("Hello.")
    system = chat.model.requests[-1]["messages"][0]["content"]
    assert system.startswith("You are Wren")
    assert system.endswith("In Welsh.")
    assert chat.api.patch(chat.url("~/"), {"off_record": True}).status_code == 400


def test_a_persona_can_change_model_and_lose_nothing(chat):
    session = chat.session()
    chat.say("I keep bees.", session=session)
    Connection.objects.create(
        name="other", url=chat.model.url, model="another", key="sk-other", tools=False, open_to_all=True
    )
    chat.patch("~/", connection="other")
    turn = chat.say("Go on.", session=session)
    request = chat.model.requests[-1]
    assert (turn["model"], request["model"], "tools" in request) == ("another", "another", False)
    assert request["messages"][1]["content"] == "I keep bees."


def test_lists_page_by_cursor(chat):
    made = {chat.session(workspace="garden") for _ in range(5)}
    chat.session()
    first = chat.get("sessions/", limit=3, workspace="garden")
    second = chat.api.get(first["next"]).json()
    assert {row["id"] for row in first["results"] + second["results"]} == made
    assert second["next"] is None
    assert "limit" in chat.api.get(chat.url("sessions/?limit=none")).json()


def test_another_user_finds_nothing(chat):
    turn = chat.another_persona("mine").say("My locker code is quince4417.")
    other = chat.another_user()
    reads = [
        f"sessions/{turn['session']}/",
        f"sessions/{turn['session']}/turns/",
        f"turns/{turn['id']}/trace/",
    ]
    reads += [f"personas/mine/{part}" for part in ("", "frame/", "deltas/", "archive/", "recall/?q=locker")]
    writes = [
        f"sessions/{turn['session']}/turns/",
        *(f"turns/{turn['id']}/{v}/" for v in ("cancel", "regenerate")),
    ]
    assert {other.api.get(other.url(path)).status_code for path in reads} == {404}
    assert {other.api.post(other.url(path), {"text": "hi"}).status_code for path in writes} == {404}
    assert other.api.post(other.url("sessions/"), {"persona": "mine"}).status_code == 404
    assert {APIClient().get(other.url(path)).status_code for path in reads} == {401}


def test_a_narrowed_token_stays_within_its_grant(chat):
    chat.another_persona("other")
    narrow, reader = client_of(chat.user, persona=chat.persona), client_of(chat.user, write=False)
    assert narrow.get("/api/v1/personas/other/frame/").status_code == 404
    assert narrow.post("/api/v1/personas/", {"slug": "third"}).status_code == 403
    assert reader.post("/api/v1/sessions/", {"persona": "kairo"}).status_code == 403
    assert client_of(chat.user, entity="scout").get("/api/v1/personas/kairo/frame/").status_code == 403


def own_models():
    return [model for app in OWN_APPS for model in apps.get_app_config(app).get_models()]


def admin_url(model, page, *arguments):
    return reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_{page}", args=arguments)


def test_every_model_has_working_admin_pages(chat, client):
    chat.say("I keep bees.", authors("belief", "hobby", "bees", "I keep bees"), says("Sweet."))
    chat.settle()
    client.force_login(ensure_owner())
    for model in own_models():
        assert admin.site.is_registered(model), model
        for row in client.get(admin_url(model, "changelist")).context["cl"].result_list[:1]:
            assert client.get(admin_url(model, "change", row.pk)).status_code == 200, model


@pytest.mark.parametrize("page", ["change", "delete"])
def test_ledgers_are_read_only_for_a_superuser(chat, client, page):
    chat.say("I keep bees.")
    chat.settle()
    client.force_login(ensure_owner())
    rows = [row for model in own_models() if issubclass(model, LedgerRow) and (row := model.objects.first())]
    assert len(rows) >= 6
    assert {client.post(admin_url(type(row), page, row.pk), {"post": "yes"}).status_code for row in rows} == {
        403
    }


def test_staff_see_only_their_own_personas(chat, client):
    chat.say("I keep marmosets.")
    chat.settle()
    staff = add_user("sam")
    staff.is_staff = True
    staff.save()
    client.force_login(staff)
    for model in own_models():
        assert b"marmosets" not in client.get(admin_url(model, "changelist")).content, model
    assert client.get(admin_url(Persona, "changelist")).context["cl"].result_count == 1
