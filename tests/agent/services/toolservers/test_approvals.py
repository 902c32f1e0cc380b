from io import StringIO

from django.core.cache import cache
from django.core.management import call_command

from agent.context.tools import approvals
from agent.engine.actions import await_turn, start_turn
from agent.models import Approval, Session, Turn
from agent.turn_state.client import ATTENDED
from tests.chatting import client_of
from tests.model_server import calls, says

MOW = calls("shed__mow", lawn="the zebra lawn")


def asking(chat, **session):
    """A turn that waits for an approval, and the event that asks for it."""
    chat.model.script(MOW, says("Over."))
    live = start_turn(Session.objects.get(uid=chat.session(**session)), "Mow.", client=ATTENDED)
    return live, next(event.data for event in live.events() if event.kind == "approval")


def test_a_call_waits_until_its_own_user_approves(idle_chat, operator, shed):
    live, asked = asking(idle_chat)
    assert asked["arguments"] == {"lawn": "the zebra lawn"}
    assert live.snapshot()["approval"] == asked
    [listed] = idle_chat.rows(f"turns/{live.turn.uid}/approvals/")
    assert asked.items() <= listed.items()
    approve = idle_chat.url(f"approvals/{asked['id']}/approve/")
    assert operator.api.post(approve).status_code == 404
    assert client_of(idle_chat.user, write=False).post(approve).status_code == 403
    assert shed.done == []
    assert [idle_chat.api.post(approve).json()["status"] for _ in range(2)] == ["approved"] * 2
    assert await_turn(live).status == "accepted"
    assert (shed.done, live.snapshot()["approval"]) == (["the zebra lawn"], None)
    assert idle_chat.api.post(approve.replace("approve/", "deny/")).status_code == 409


def test_a_call_that_is_denied_stopped_or_withdrawn_never_runs(idle_chat, shed):
    live, asked = asking(idle_chat, temporary=True)
    idle_chat.post(f"approvals/{asked['id']}/deny/")
    assert await_turn(live).status == "accepted"
    assert "denied" in idle_chat.tool_results[0]
    assert "zebra" not in str([idle_chat.get(f"approvals/{asked['id']}/"), *Approval.objects.values()])

    live, asked = asking(idle_chat)
    assert idle_chat.post(f"turns/{live.turn.uid}/cancel/")["status"] == "cancelled"
    assert idle_chat.api.post(idle_chat.url(f"approvals/{asked['id']}/approve/")).status_code == 409
    idle_chat.model.reset()

    live, asked = asking(idle_chat)
    idle_chat.api.delete(idle_chat.url("~/tool-servers/shed/"))
    idle_chat.post(f"approvals/{asked['id']}/approve/")
    await_turn(live)
    assert "withdrawn" in idle_chat.tool_results[0]
    assert shed.done == []


def test_an_erasure_drops_what_a_killed_process_held_for_a_waiting_call(idle_chat, persona):
    idle_chat.say("Mow.")
    approval = Approval.objects.create(persona=persona, turn=Turn.objects.get(), server="shed", tool="mow")
    held = {f"approval:{approval.uid}": {"lawn": "zebra"}, f"turn:{approval.turn.uid}": {"text": "zebra"}}
    cache.set_many(held)
    assert idle_chat.get(f"approvals/{approval.uid}/")["arguments"] is None
    idle_chat.post("~/erase/", text="zebra")
    assert cache.get_many(held) == {}


def test_a_caller_is_never_left_hanging(idle_chat, shed, monkeypatch):
    assert "cannot give" in idle_chat.say("Mow.", MOW, says("I may not."))["notices"][0]
    assert not Approval.objects.exists()
    monkeypatch.setattr(approvals, "PATIENCE_SECONDS", 0)
    idle_chat.model.script(MOW, says("Nobody came."))
    url = idle_chat.url(f"sessions/{idle_chat.session()}/turns/")
    turn = idle_chat.api.post(url, {"text": "Mow."}, headers={"X-Kairo-Approvals": "ask"}).json()
    assert "in time" in turn["notices"][0]
    assert (Approval.objects.get().status, shed.done) == ("lapsed", [])


def test_the_terminal_asks(idle_chat, shed, monkeypatch):
    class Keyboard(StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr("sys.stdin", Keyboard("\ny\n"))
    idle_chat.model.script(calls("shed__mow", lawn="back"), MOW, says("Done."))
    shown = StringIO()
    call_command("chat", "Mow.", user="robin", stdout=StringIO(), stderr=shown)
    assert shown.getvalue().count("Run shed's tool mow") == 2
    assert shed.done == ["the zebra lawn"]
