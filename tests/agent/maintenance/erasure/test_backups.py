"""An erasure's reach into the backups that Kairo makes itself."""

import os
from zipfile import ZipFile

import pytest
from django.core.management import call_command

from agent.maintenance.erasure import actions, deletion
from agent.maintenance.imports.actions import import_path
from agent.models import Message, PendingErasure
from kairo_core.erasure import backups
from kairo_core.errors import KairoError
from kairo_site.backups import automatic
from kairo_site.backups.backup import write_backup
from tests.agent.maintenance.erasure.looking import drain, erase
from tests.agent.maintenance.imports.exports import jsonl, line
from tests.kairo_site.connections import nobody_else_is_connected
from tests.waiting import wait_for

SECRET = "greengage5512"


def back_up(occasion="before-restore"):
    write_backup(path := automatic.next_path(occasion))
    return path


def holds(path, words):
    with ZipFile(path) as packed:
        return any(words.encode() in packed.read(name) for name in packed.namelist())


@pytest.fixture
def message(idle_chat, tmp_path):
    (tmp_path / "lines.jsonl").write_text(jsonl(line(f"My pin is {SECRET}.")))

    def add():
        import_path(idle_chat.persona, tmp_path / "lines.jsonl")
        drain()
        return Message.objects.get(text__body__contains=SECRET)

    return add


ERASURES = {
    "text": lambda message: actions.erase_text(message.persona, SECRET),
    "message": actions.erase_message,
    "session": lambda message: actions.delete_session(message.session),
    "import": lambda message: actions.undo_import(message.added_by),
    "persona": lambda message: deletion.delete_persona(message.persona),
    "user": lambda message: deletion.delete_user(message.persona.owner),
}


@pytest.mark.parametrize("kind", ERASURES)
def test_one_fresh_backup_replaces_those_that_have_the_words(idle_chat, message, kind):
    idle_chat.another_user().say("We adopt a ferret.")
    older, said = back_up("before-upgrade-7"), message()
    stale = back_up()
    (mine := backups.folder() / "mine.zip").write_bytes(stale.read_bytes())
    (backups.folder() / ".kairo-killed.partial").write_text(SECRET)
    (backups.folder() / "2020-01-01T000000-before-restore.zip").write_text(f"Damaged: {SECRET}")
    assert holds(stale, SECRET)

    ERASURES[kind](said)

    *kept, fresh = backups.automatic_backups()
    assert kept == ([older] if kind in ("message", "session", "import") else [])
    assert set(backups.folder().iterdir()) == {*kept, fresh, mine}
    assert (holds(fresh, SECRET), holds(fresh, "ferret")) == (False, True)
    assert holds(fresh, "robin") == (kind != "user")


def test_an_erasure_makes_no_backup_where_there_was_none(message):
    actions.erase_message(message())
    assert list(backups.folder().iterdir()) == []


def test_the_fresh_backup_restores_and_costs_no_other(idle_chat, talk, message):
    talk("The gate is green.")
    said, _ = message(), back_up()
    assert "fresh backup would replace: 1" in erase("--text", SECRET, "--dry-run")
    actions.erase_text(said.persona, SECRET)
    (fresh,) = backups.automatic_backups()
    talk("The gate is red.")
    wait_for(nobody_else_is_connected)

    call_command("restore", fresh, force=True)
    erase("--resume")

    assert [holds(path, "gate is red") for path in backups.automatic_backups()] == [False, True]
    assert [row["text"] for row in idle_chat.rows("~/archive/", q="gate")] == ["The gate is green."]
    assert (len(idle_chat.rows("~/erasures/")), idle_chat.faults()) == (1, [])


@pytest.mark.parametrize("kind", ["text", "persona"])
def test_if_no_fresh_backup_can_be_made_the_old_one_stays_and_the_erasure_is_not_done(
    idle_chat, message, monkeypatch, kind
):
    def full_disk(_path):
        raise OSError(28, "No space left on device")

    said, stale = message(), back_up()
    with monkeypatch.context() as patch:
        patch.setattr(automatic, "write_backup", full_disk)
        with pytest.raises(KairoError, match=r"still in an automatic backup.*No space"):
            ERASURES[kind](said)
    assert backups.automatic_backups() == [stale]
    assert PendingErasure.objects.exists() or deletion.in_transit().exists()

    erase("--resume")
    assert [holds(path, SECRET) for path in backups.folder().iterdir()] == [False]


@pytest.mark.django_db(transaction=True)
def test_a_worker_takes_a_deleted_user_out_of_the_backups_after_a_crash(user, monkeypatch):
    back_up()
    with monkeypatch.context() as patch:
        patch.setattr(deletion, "clean_after_user", lambda _: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            deletion.delete_user(user)
    assert not deletion.discard_stranded()

    for file in backups.folder().iterdir():
        os.utime(file, (0, 0))
    assert deletion.discard_stranded()
    assert [holds(path, "robin") for path in backups.folder().iterdir()] == [False]


def test_the_page_offers_to_erase_a_text_that_only_a_backup_has(idle_chat, client):
    def page():
        return client.post("/settings/erase/", {"text": SECRET}).text

    client.force_login(idle_chat.user)
    assert "Erase for good" not in page()
    back_up()
    assert "Erase for good" in page()
    assert "replaces 1 automatic backup " in page()
