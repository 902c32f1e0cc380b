from io import BytesIO

import pytest
from django.db.transaction import on_commit
from django.utils import timezone

from agent import tasks, transit
from agent.erasure import deleting
from agent.portability import importing
from archive import indexing
from archive.indexing import unindex
from kairo_core.models import Persona
from tests.chatting import Chat, in_threads
from tests.erasure.looking import rows_of, traces_of
from tests.portability.moving import exported, live, tables_in


class Killed(BaseException):
    pass


@pytest.fixture(autouse=True)
def _a_commit_at_every_step(monkeypatch):
    """So the database checks every key after each."""
    monkeypatch.setattr(transit, "HOLD_SECONDS", 0)
    monkeypatch.setattr(transit, "PAUSE_SECONDS", 0)


def is_gone(persona):
    return set(rows_of(persona).values()) == {"[]"} and not traces_of(persona, "smoker")


def test_others_talk_while_a_persona_is_in_transit_and_a_kill_leaves_nothing(idle_chat, monkeypatch):
    chat, other = idle_chat, idle_chat.another_user()
    session = live(chat)
    content, first, meanwhile = exported(chat.persona), chat.persona, []

    def talk_then_die():
        meanwhile.extend(in_threads(other.say, ["Still here?"]))
        raise Killed

    with monkeypatch.context() as patch:
        patch.setattr(indexing, "unindex", lambda *given: (unindex(*given), on_commit(talk_then_die)))
        with pytest.raises(Killed):
            deleting.delete_persona(first)
    assert meanwhile[0]["status"] == "accepted"
    assert chat.rows("personas/") == chat.rows("sessions/") == []
    assert not deleting.discard_stranded()
    Persona.everything.filter(pk=first.pk).update(transit_until=timezone.now())
    tasks.run_erasures()
    assert is_gone(first)

    def die(step, _rows):
        if step == "Verifying":
            meanwhile.extend(in_threads(other.say, ["And now?"]))
            tasks.sweep()
            raise Killed

    with monkeypatch.context() as patch:
        patch.setattr(importing, "discard", lambda _: None)
        with pytest.raises(Killed):
            importing.import_persona(chat.user, BytesIO(content), progress=die)
    assert meanwhile[1]["status"] == "accepted"
    assert chat.rows("personas/") == []
    assert chat.api.post(chat.url(f"sessions/{session}/turns/"), {"text": "Hello?"}).status_code == 404
    half = Persona.everything.get(owner=chat.user)

    again = importing.import_persona(chat.user, BytesIO(content)).persona
    assert set(rows_of(half).values()) == {"[]"}
    assert tables_in(exported(again))["agent.session"] == tables_in(content)["agent.session"]
    assert Chat(chat.user, chat.model).faults() == other.faults() == []
    assert other.rows("~/archive/", q="And now")
