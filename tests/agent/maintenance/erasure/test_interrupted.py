import pytest
from django.core.management import CommandError

from agent.maintenance.erasure import actions, handover, rewrite
from agent.models import PendingErasure, Session
from agent.sessions import off_record
from kairo_core.process.home_lock import home_lock
from tests.agent.maintenance.erasure.looking import drain, erase, traces_of
from tests.chatting import in_threads
from tests.model_server import authors, says
from tests.waiting import wait_for

SECRET = "Walrusplum9931"


def crash_at(step, monkeypatch, persona, text, **options):
    with monkeypatch.context() as patch:
        patch.setattr(f"agent.maintenance.erasure.{step}", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            actions.erase_text(persona, text, **options)


@pytest.mark.parametrize(
    "step",
    [
        "fence._stop_work",
        "rewrite._rewrite",
        "rewrite._change_rows",
        "actions.clean_files",
        "actions.write_receipt",
    ],
)
def test_a_worker_finishes_erasing_a_text_and_keeps_none_of_it(idle_chat, talk, monkeypatch, step):
    chat = idle_chat
    talk(f"It is {SECRET}.", authors("belief", "pin", SECRET, SECRET), says("Yes."))
    crash_at(step, monkeypatch, chat.persona, "alrusplu", inside_words=True)
    assert (chat.rows("~/erasures/"), chat.faults()) == ([], [])
    assert "alrusplu" not in str(chat.rows("~/erasures/pending/"))

    PendingErasure.objects.update(due_at="2000-01-01T00:00Z")
    assert actions.run_next()
    drain()

    assert traces_of(chat.persona, "alrusplu") == traces_of(chat.persona, SECRET) == []
    assert [receipt["complete"] for receipt in chat.rows("~/erasures/")] == [True]
    assert (chat.fields("beliefs"), chat.faults()) == ({}, [])


def test_an_erasure_holds_turns_off_and_a_second_try_finishes_the_first(idle_chat, talk, monkeypatch, client):
    chat = idle_chat
    session = talk(f"It is {SECRET}.")["session"]

    def crash(*_):
        refused = chat.api.post(chat.url(f"sessions/{session}/turns/"), {"text": "Now?"})
        second = chat.api.post(chat.url("~/erase/"), {"text": "other"})
        raise OSError(refused.status_code, second.status_code)

    with monkeypatch.context() as patch:
        patch.setattr(rewrite, "_change_rows", crash)
        with pytest.raises(OSError, match=r"409\] 409"):
            actions.erase_text(chat.persona, SECRET)
    assert chat.get("status/")["erasures"] == 1
    chat.user.is_staff = True
    chat.user.save()
    client.force_login(chat.user)
    page = client.get(f"/admin/agent/pendingerasure/{PendingErasure.objects.get().pk}/change/")
    assert (page.status_code, SECRET in page.text) == (200, False)

    chat.post("~/erase/", text=SECRET)
    assert [receipt["complete"] for receipt in chat.rows("~/erasures/")] == [True, True]
    assert traces_of(chat.persona, SECRET) == []


def test_a_search_whose_text_was_not_kept_is_never_reported_as_done(idle_chat):
    PendingErasure.objects.create(persona=idle_chat.persona, kind="text")
    with pytest.raises(CommandError, match="only partly erased"):
        erase("--resume")
    assert [receipt["complete"] for receipt in idle_chat.rows("~/erasures/")] == [False]


def test_the_command_leaves_a_temporary_chat_to_the_server_that_holds_its_words(idle_chat, talk, monkeypatch):
    session = Session.objects.get(uid=idle_chat.session(temporary=True))
    talk(f"It is {SECRET}.", session=str(session.uid))

    with home_lock():
        command, server = (lambda: erase("--text", SECRET, "--yes"), lambda: wait_for(actions.run_next))
        said, _ = in_threads(lambda work: work(), [command, server], threads=2)
        assert "Receipt" in said
        assert "It is [erased]." in off_record.held(session).values()

        monkeypatch.setattr(handover, "PATIENCE_SECONDS", 0)
        with pytest.raises(CommandError, match="has not finished"):
            erase("--text", "other", "--yes")
