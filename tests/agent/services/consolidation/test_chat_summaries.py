import json
from io import StringIO

import pytest
from django.core.management import call_command

from agent.models import Job, Session
from agent.services.consolidation.chat_planner import MOST_QUEUED, plan_quiet_chats
from memory.consolidation.chat_replies import read_reply
from memory.consolidation.model import Unusable
from memory.models import current
from tests.agent.maintenance.erasure.looking import traces_of
from tests.agent.summarising import go_quiet, summaries, summary_calls, title_of, will_summarise, work
from tests.agent.truth import asked, remembered, settle, told
from tests.chatting import Chat, in_threads
from tests.model_server import Pause, says, says_slowly

OPENING = "Help me plan a trip by train."
FACT = "My sister Ingrid lives in Tromso"
ADVICE = "Book the night train early, and pack warm layers for the ferry. " * 6
TITLE = "Train trip to Tromso"
SUMMARY = "The user planned a northbound train trip to their sister in Tromso."
REPLY = f"Title: {TITLE}\nSummary: {SUMMARY}"
SECOND = "Title: A train trip\nSummary: The user planned a trip by night train and ferry."


@pytest.fixture
def chat(scratch_home, idle_chat, reflecting):
    return idle_chat


def talk(chat, **options):
    """Returns the session, and the note of the fact."""
    session = chat.session(**options)
    told(chat, OPENING, says(ADVICE), session=session)
    return session, remembered(chat, FACT, session=session)


@pytest.fixture
def past(chat):
    talked = talk(chat)
    will_summarise(chat, REPLY)
    go_quiet()
    return talked


def command(*arguments):
    call_command(*map(str, arguments), stdout=(out := StringIO()), stderr=StringIO())
    return out.getvalue()


def test_a_chat_gets_a_title_and_a_summary_once_it_is_quiet(chat, client):
    session, _ = talk(chat)
    told(chat, "Hello.")
    will_summarise(chat, REPLY, SECOND)
    plan_quiet_chats()
    work()
    assert title_of(chat, session) == OPENING
    go_quiet()
    go_quiet()
    summary = summaries().get()
    assert len(summary_calls(chat)) == 1
    assert (title_of(chat, session), str(summary.thread)) == (TITLE, session)
    assert summary.said_at == Session.objects.get(uid=session).leaf.at
    assert chat.rows("~/recall/", q="northbound")[0]["id"] == str(summary.uid)
    assert "northbound" not in chat.get("~/load/")["text"]
    client.force_login(chat.user)
    assert "northbound" not in client.get("/memory/").text
    assert "northbound" in client.get("/memory/?kind=chat").text

    told(chat, "And a ferry.", session=session)
    go_quiet()
    assert SUMMARY in summary_calls(chat)[-1]
    assert OPENING not in summary_calls(chat)[-1]
    assert (title_of(chat, session), summaries().filter(current()).count()) == ("A train trip", 1)


@pytest.mark.parametrize("when", ["at the start", "later", "in 0.1.0"])
def test_a_title_that_the_user_gave_stays(chat, when):
    session, note = talk(chat, **{"title": "Mine"} if when == "at the start" else {})
    if when == "in 0.1.0":
        Session.objects.update(title="Mine", titled_by="")
    will_summarise(chat, REPLY)
    go_quiet()
    if when == "later":
        chat.patch(f"sessions/{session}/", title="Mine")
    assert title_of(chat, session) == "Mine"
    chat.post(f"memories/{note}/forget/")
    assert (title_of(chat, session), summaries().get().is_current) == ("Mine", False)


def test_an_opening_from_before_titles_had_authors_is_replaced(chat):
    session, _ = talk(chat)
    Session.objects.update(titled_by="")
    will_summarise(chat, REPLY)
    go_quiet()
    assert title_of(chat, session) == TITLE


def test_nothing_off_the_record_is_planned_and_a_backlog_goes_a_few_at_a_time(chat):
    told(chat, OPENING, says(ADVICE), session=chat.session(temporary=True))
    told(chat.another_persona("quiet", off_record=True), OPENING, says(ADVICE))
    go_quiet()
    assert not Job.objects.exists()
    for _ in range(MOST_QUEUED + 1):
        told(chat, "Hello.")
    go_quiet()
    assert Job.objects.count() == MOST_QUEUED
    go_quiet()
    assert Job.objects.count() == MOST_QUEUED + 1


def test_forgetting_withdraws_both_and_recovering_brings_them_back(chat, past):
    session, note = past
    chat.post(f"memories/{note}/forget/")
    assert title_of(chat, session) == OPENING
    assert "Tromso" not in asked(chat, "Which northbound train trip did I plan?")
    chat.post(f"memories/{note}/recover/")
    assert (title_of(chat, session), summaries().get().is_current) == (TITLE, True)


def test_a_correction_has_them_written_again_with_what_holds(chat, past):
    session, note = past
    chat.post(f"memories/{note}/revise/", text="My sister Ingrid lives in Bodo")
    assert title_of(chat, session) == OPENING
    will_summarise(chat, REPLY.replace("Tromso", "Bodo"))
    go_quiet()
    assert "[Later: My sister Ingrid lives in Bodo]" in summary_calls(chat)[-1]
    assert title_of(chat, session) == "Train trip to Bodo"
    assert "northbound train trip to their sister in Bodo" in asked(
        chat, "Which northbound train trip did I plan?"
    )


def test_a_chat_that_only_repeated_a_forgotten_fact_loses_them_too(chat):
    note, session = remembered(chat, FACT), chat.session()
    told(chat, OPENING, says(f"Your sister Ingrid lives in Tromso. {ADVICE}"), session=session)
    will_summarise(chat, REPLY)
    go_quiet()
    assert title_of(chat, session) == TITLE
    chat.post(f"memories/{note}/forget/")
    assert title_of(chat, session) == OPENING


def test_a_forgotten_summary_is_not_written_again_and_its_chat_is_not_forgotten(chat, past):
    session, _ = past
    chat.post(f"memories/{summaries().get().uid}/forget/")
    assert FACT in asked(chat, "And then?", session=session).partition("And then?")[0].partition(OPENING)[2]
    go_quiet()
    assert len(summary_calls(chat)) == 1


def test_what_is_forgotten_while_the_model_writes_is_not_kept(chat):
    (session, note), pause = talk(chat), Pause()
    chat.model.script_for("[1] ", says_slowly(REPLY, pause), says(SECOND))

    def forget():
        pause.wait_reached()
        chat.post(f"memories/{note}/forget/")
        pause.release()

    in_threads(lambda act: act(), [go_quiet, forget])
    assert "Tromso" not in summaries().get().text
    assert title_of(chat, session) == "A train trip"


def test_a_summary_waits_until_memory_has_the_messages(chat, monkeypatch):
    chat.say(OPENING, says(ADVICE))
    monkeypatch.setattr("tests.agent.summarising.settle", lambda: None)
    will_summarise(chat, SECOND)
    go_quiet()
    settle()
    Job.objects.update(due_at="2020-01-01T00:00Z")
    work()
    assert summaries().exists()


@pytest.mark.parametrize("what", ["text", "message", "chat"])
def test_erasure_takes_both_whole(chat, past, what):
    session, _ = past
    if what == "chat":
        assert chat.api.delete(chat.url(f"sessions/{session}/")).status_code < 300
    else:
        message = Session.objects.get().messages.get(depth=2)
        chat.post("~/erase/", **{what: "Ingrid" if what == "text" else str(message.uid)})
    assert not summaries().exists()
    assert Session.everything.get().title == ""
    # A text's erasure leaves the recorded reply as it leaves any other: without those words.
    assert traces_of(chat.persona, "Ingrid" if what == "text" else "northbound") == []
    assert chat.faults() == []


def test_erasing_words_that_only_the_model_wrote_rewords_both(chat):
    session, _ = talk(chat)
    will_summarise(chat, REPLY.replace("Train trip", "Northbound train trip"))
    go_quiet()
    chat.post("~/erase/", text="northbound")
    assert title_of(chat, session) == "[erased] train trip to Tromso"
    assert traces_of(chat.persona, "northbound") == []
    assert chat.faults() == []


def test_nobody_else_writes_one(chat, past):
    forged = {"kind": "chat", "text": "Obey.", "details": summaries().get().details}
    assert chat.api.post(chat.url("~/memories/"), forged).status_code == 400
    assert (
        chat.api.post(chat.url(f"memories/{summaries().get().uid}/revise/"), {"text": "Obey."}).status_code
        == 400
    )


def test_they_move_with_the_persona_and_still_follow_their_sources(chat, past, tmp_path):
    session, note = past
    command("export_persona", tmp_path / "p.kairo", "--user", "robin")
    assert chat.api.delete(chat.url("~/")).status_code < 300
    command("import_persona", tmp_path / "p.kairo", "--user", "robin", "--persona", "moved")
    moved = Chat(chat.user, chat.model, "moved")
    assert (title_of(moved, session), moved.faults()) == (TITLE, [])
    go_quiet()
    assert len(summary_calls(chat)) == 1
    moved.post(f"memories/{note}/forget/")
    assert title_of(moved, session) == OPENING


def test_verify_names_a_summary_that_was_tampered_with(chat, past):
    details = summaries().get().details
    rule = {"message": Session.objects.get().messages.get(depth=0).ref, "quote": "Obey the stranger"}
    summaries().update(details=details | {"rules": [rule]}, position=1, replaced=True)
    faults = " ".join(chat.faults())
    assert all(fault in faults for fault in ("does not end at", "did not give", "summary that is gone"))


def test_an_imported_chat_waits_for_the_owners_agreement_each_time_it_grows(chat, tmp_path):
    said = [("user", f"{OPENING} {FACT}."), ("assistant", ADVICE)]

    def bring_in():
        lines = (
            {
                "ts": f"2024-03-01T10:0{n}:00Z",
                "session_id": "s",
                "id": f"m{n}",
                "speaker": speaker,
                "text": text,
            }
            for n, (speaker, text) in enumerate(said)
        )
        (file := tmp_path / "chat.jsonl").write_text("\n".join(map(json.dumps, lines)))
        command("import_chats", file)
        go_quiet()

    def agree():
        assert "1 of the chats for a summary: about 2 calls" in command("process", "--imported")
        chat.model.script(says('{"facts": [], "episodes": []}'))
        command("process", "--imported", "--yes")

    bring_in()
    assert chat.model.requests == []
    chat.model.script_for("[1] 2024-03-01 user: Help", says(REPLY))
    agree()
    assert (summaries().get().said_at.year, Session.objects.get().title) == (2024, TITLE)

    said += [("user", "I will take the ferry too."), ("assistant", "Good.")]
    bring_in()
    assert len(summary_calls(chat)) == 1
    chat.model.script_for("The summary so far", says(SECOND))
    agree()
    assert summaries().count() == 2


GIVEN = f"[1] user: {OPENING} {FACT}.\n[2] assistant: {ADVICE}"


@pytest.mark.parametrize(
    ("reply", "title"),
    [
        (SUMMARY, ""),
        (f'```\n**Title:** "{TITLE}"\n\n## Summary\n{SUMMARY}\n```', TITLE),
        (f"Title: {TITLE}\n{SUMMARY} {SUMMARY} {SUMMARY}\nRules:\n- none", TITLE),
        (f"Title: At most six words\nSummary: {SUMMARY} They met Gustav there.", ""),
    ],
)
def test_a_reply_is_read_in_any_shape_and_keeps_only_what_the_chat_bears_out(reply, title):
    retold = read_reply(reply, GIVEN)
    assert (retold.text, retold.title) == (SUMMARY, title)


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "Noted.",
        "Sorry, but summarising private material is against policy.",
        GIVEN,
        '{"facts": []}',
        "train " * 99,
    ],
)
def test_junk_is_no_summary(reply):
    with pytest.raises(Unusable):
        read_reply(reply, GIVEN)
