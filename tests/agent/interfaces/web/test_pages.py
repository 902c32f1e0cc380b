import json
import re
from datetime import date
from uuid import uuid4

from django.contrib.auth.models import User
from django.db import connection
from django.db.models.signals import post_init
from django.test.utils import CaptureQueriesContext
from rest_framework.test import APIClient

from agent.interfaces.web.shell import day_heading
from agent.interfaces.web.thread import SHOWN_CHARS
from agent.maintenance.imports.actions import import_path
from agent.models import Import, Message, Workspace
from agent.models.accounts import Token
from agent.sessions import off_record, pages
from tests.agent.interfaces.web.sessions import deliver_all, long_session
from tests.agent.maintenance.imports.exports import chatgpt
from tests.model_server import fails, says


def test_pages_need_a_sign_in_and_show_nothing_of_another_user(client, user, idle_chat):
    sam = idle_chat.another_user()
    theirs = sam.say("Private", session=sam.session(workspace="Work"))
    note = sam.post("~/memories/", kind="note", text="Private")
    sam.another_persona("secret")
    message = theirs["answer_id"]
    paths = [f"/c/{theirs['session']}/", f"/m/{message}/text/", "/?persona=secret"]
    paths += [f"/parts/messages/{message}/{way}/" for way in ("older", "newer")]
    paths += [f"/parts/personas/secret/{part}/" for part in ("sidebar", "sessions", "model", "state")]
    paths += [f"/m/{message}/", f"/why/{theirs['id']}/", f"/origin/{note['id']}/", "/search/?persona=secret"]
    paths += [f"/parts/personas/kairo/{part}/?session={theirs['session']}" for part in ("sidebar", "state")]
    run = Import.objects.create(persona=sam.persona).uid
    paths += [f"/settings/import/{run}/", f"/settings/import/{run}/progress/", "/settings/?persona=secret"]
    paths += [f"/?workspace={Workspace.objects.get().uid}"]
    paths += [f"/parts/personas/kairo/sessions/?after={theirs['session']}"]
    assert {client.get(path).status_code for path in paths} == {302}
    client.force_login(user)
    refusals = [client.get(path) for path in paths]
    assert {(refusal.status_code, "Start a new chat" in refusal.text) for refusal in refusals} == {
        (404, True)
    }


def test_a_long_session_costs_the_same_queries_and_rows_as_a_short_one(read, persona, monkeypatch):
    path_to, rows = pages.path_to, []
    monkeypatch.setattr(pages, "path_to", lambda leaf, keys: rows.extend(keys) or path_to(leaf, keys))

    def count(instance, **_):
        rows.append(instance)

    def cost(session):
        rows.clear()
        post_init.connect(count, Message)
        with CaptureQueriesContext(connection) as queries:
            read(f"/c/{session.uid}/")
        post_init.disconnect(count, Message)
        return len(queries), len(rows)

    (short, _), (long, _) = long_session(persona, 30), long_session(persona, 300)
    assert cost(short) == cost(long)


def test_a_failed_turn_names_its_error_after_a_reload(read, idle_chat):
    turn = idle_chat.say("Hello", fails(400))
    page = read(f"/c/{turn['session']}/")
    assert "Scripted failure" in page
    assert "scripted did not answer" in page
    assert f'data-turn="{turn["id"]}">Try again' in page


def test_off_record_words_are_shown_until_they_expire(read, idle_chat, persona):
    turn = idle_chat.say("A secret", says("Kept quiet."), session=idle_chat.session(temporary=True))
    assert "Kept quiet." in read(f"/c/{turn['session']}/")
    off_record.release(Message.objects.first().session)
    assert "has expired" in read(f"/c/{turn['session']}/")


def test_a_huge_message_shows_its_beginning_and_links_to_the_whole(read, idle_chat):
    text = "word " * SHOWN_CHARS
    turn = idle_chat.say(text)
    page, whole = read(f"/c/{turn['session']}/"), f"/m/{turn['message_id']}/text/"
    assert len(page) < 2 * SHOWN_CHARS
    assert whole in page
    assert read(whole) == text


def test_a_link_to_no_message_says_so(read, persona):
    session, _ = long_session(persona, 2)
    for linked in (uuid4(), "nonsense", "%00"):
        assert "not in this chat" in read(f"/c/{session.uid}/?m={linked}")


def test_days_are_named_by_how_long_ago_they_were():
    days = [date(2026, 1, 9), date(2026, 1, 8), date(2026, 1, 5), date(2026, 1, 2), date(2025, 1, 9)]
    headings = ["Today", "Yesterday", "Monday", "2 January", "9 January 2025"]
    assert [day_heading(day, days[0]) for day in days] == headings


def test_search_is_literal_marks_the_match_and_pages(read, idle_chat, monkeypatch):
    monkeypatch.setattr("agent.interfaces.web.search.PAGE_RESULTS", 1)
    first = idle_chat.say("x" * 500 + r" Straße C:\tmp\ <b> 100%")
    second = idle_chat.say(r"Also in c:\TMP\ today")
    deliver_all()
    page = read("/search/", q="C:\\tmp\\")
    assert "<mark>c:\\TMP\\</mark>" in page
    assert first["message_id"] not in page
    assert f"after={second['message_id']}" in page
    older = read("/search/", q="C:\\tmp\\", after=second["message_id"])
    assert "</mark> &lt;b&gt; 100%" in older
    assert f"/m/{first['message_id']}/" in older
    assert "<mark>Straße</mark>" in read("/search/", q="STRASSE")
    assert "No message contains" in read("/search/", q="_%\0")
    assert "at most 2,000 characters" in read("/search/", q="x" * 2001)


def test_the_sidebar_files_chats_by_workspace_and_lists_no_temporary_one(read, idle_chat):
    filed = idle_chat.session(workspace="Work", title="Filed")
    loose, passing = idle_chat.session(title="Loose"), idle_chat.session(temporary=True, workspace="Passing")
    page = read("/")
    assert [part in page for part in ("Work<", loose, filed, passing, "Passing")] == [
        True,
        True,
        *[False] * 3,
    ]
    assert filed in read("/parts/personas/kairo/sidebar/", session=filed)
    inside = read("/parts/personas/kairo/sessions/", workspace=Workspace.objects.get(name="Work").uid)
    assert (filed in inside, loose in inside) == (True, False)


def test_a_persona_is_made_from_a_name_in_any_script_and_says_if_it_is_off_the_record(read, client, user):
    made = [client.post("/personas/new/", {"name": "秘書", "off_record": "on"}).url for _ in range(2)]
    assert made == ["/?persona=persona", "/?persona=persona-2"]
    assert "秘書 is off the record" in read(made[0])
    assert "required" in client.post("/personas/new/", {"name": " "}).content.decode()
    client.force_login(User.objects.create(username="bare"))
    assert {client.get(path).url for path in ("/", "/search/")} == {"/personas/new/"}


def test_only_the_operator_has_the_models_page(read, client):
    assert "/settings/models/" not in read("/settings/")
    refusal = client.get("/settings/models/")
    assert (refusal.status_code, "Back to the chat" in refusal.text) == (403, True)


def test_a_token_is_shown_once_narrowed_and_revoked_only_by_its_user(read, client, idle_chat):
    sam = idle_chat.another_user()
    sam.another_persona("secret")
    assert "valid choice" in client.post("/settings/tokens/", {"name": "x", "persona": "secret"}).text
    page = client.post("/settings/tokens/", {"name": "Reader", "persona": "kairo"}).text
    secret = re.search(r'id="secret" value="(\w+)"', page)[1]
    assert secret not in read("/settings/tokens/")
    holder = APIClient(headers={"Authorization": f"Bearer {secret}"})
    assert [holder.get("/api/v1/sessions/").status_code, holder.post("/api/v1/sessions/").status_code] == [
        200,
        403,
    ]
    assert Token.objects.get(name="Reader").persona == idle_chat.persona
    for key in (*Token.objects.values_list("pk", flat=True), 10**30):
        client.post("/settings/tokens/", {"revoke": key})
    assert holder.get("/api/v1/sessions/").status_code == 401
    assert sam.get("me/")["username"] == "sam"


def test_imported_chats_are_read_only_after_the_owner_agrees_to_the_cost(read, idle_chat, settings, tmp_path):
    (export := tmp_path / "chats.json").write_text(
        json.dumps([chatgpt([("q", None, "user", "I keep bees in Oslo.")])])
    )
    path = f"/settings/import/{import_path(idle_chat.persona, export).uid}/"
    assert "no model reads through them" in read(path)
    settings.KAIRO_REFLECTION = True
    assert "See what it would cost" in read(path)
    form = read(path, estimate="").partition('id="reading"')[2]
    assert "would go to scripted" in form
    route, count = re.search(
        r'data-api="POST (.*?)".*?name="messages" value="(\d+)"', form, re.DOTALL
    ).groups()
    idle_chat.post(route, messages=count)
    assert "I am reading through" in read(path)
    assert idle_chat.model.requests == []
