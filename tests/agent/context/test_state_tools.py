import pytest
from django.db import OperationalError

from agent.models import Delivery
from agent.services.deliveries.destinations import to_memory
from frames.rules import bounds
from frames.store import candidates
from kairo_core.models import Text
from memory.models import Memory
from tests.agent.tooling import offer_test_tools
from tests.model_server import Pause, authors, calls, calls_many, fails, last_user_text, says_slowly

KINDS = {
    "belief": "beliefs",
    "conclusion": "beliefs",
    "stance": "beliefs",
    "preference": "preferences",
    "intention": "intentions",
    "goal": "goals",
    "relational_commitment": "relationships",
    "identity_self_model": "identity",
    "metacognitive": "metacognition",
    "phenomenal_self_report": "metacognition",
    "uncertainty": "uncertainties",
}


@pytest.fixture
def chat(idle_chat, monkeypatch):
    offer_test_tools(monkeypatch)
    yield idle_chat
    assert idle_chat.faults() == []


def authored(chat):
    return {(f["key"], f["persistence"]): f["value"] for f in chat.frame()["fields"] if f["kind"]}


def test_every_kind_is_established_revised_and_retracted(chat):
    def every_kind(operation, value):
        common = {"operation": operation, "value": value, "quote": "the kettle"}
        chat.say(
            "About the kettle.",
            calls_many(*(("author_state", {"kind": k, "key": k, **common}) for k in KINDS)),
        )
        return {
            f["key"]: (f["dimension"], f["value"], f["persistence"])
            for f in chat.frame()["fields"]
            if f["kind"]
        }

    assert every_kind("establish", "one") == {kind: (to, "one", "global") for kind, to in KINDS.items()}
    assert every_kind("revise", "two") == {kind: (to, "two", "global") for kind, to in KINDS.items()}
    assert "(a report, not a fact) phenomenal_self_report: two" in chat.prompt
    assert every_kind("retract", "") == {}


def test_a_change_is_in_the_next_call_and_keeps_its_quote(chat, model):
    turn = chat.say(
        "I moved to Porto.", authors("belief", "Home Town", "lives by the Douro", "moved to Porto")
    )
    assert ["by the Douro" in last_user_text(request) for request in model.requests] == [False, True]
    field = chat.fields("beliefs")["Home Town"]
    assert (field["support"], field["quote"], field["authority"]) == ("user_stated", "moved to Porto", 78)
    assert field["quoted_from"] == f"message:{turn['message_id']}"


@pytest.mark.parametrize(
    ("persistence", "reach"), [("turn", 0), ("session", 1), ("workspace", 2), ("global", 4)]
)
def test_a_field_is_seen_only_inside_its_scope(chat, persistence, reach):
    sessions = [chat.session(workspace=name) for name in ("house", "house", "work", None)]
    chat.say(
        "Hello.", authors("preference", "tea", "smoked oolong", persistence=persistence), session=sessions[0]
    )
    assert "smoked oolong" in chat.prompt
    seen = [chat.say("Again.", session=session) and "smoked oolong" in chat.prompt for session in sessions]
    assert seen == [True] * reach + [False] * (4 - reach)


def test_outside_a_workspace_the_session_stands_in_for_it(chat):
    chat.say("Hello.", authors("goal", "k", "v", persistence="workspace"))
    assert "in no workspace" in chat.tool_results[0]
    assert authored(chat) == {("k", "session"): "v"}


def test_a_session_field_shadows_a_global_one_and_the_model_is_told(chat):
    narrow = calls("author_state", operation="revise", kind="goal", key="k", value="narrower")
    chat.say(
        "Hello.", authors("goal", "k", "narrow", persistence="session"), authors("goal", "k", "wide"), narrow
    )
    assert "Your session field of that key hides it" in chat.tool_results[1]
    assert authored(chat) == {("k", "session"): "narrower", ("k", "global"): "wide"}
    assert "k: wide" not in chat.prompt


@pytest.mark.parametrize(
    ("before", "quote", "support", "persistence"),
    [
        ((), None, "self_only", "session"),
        ((), "boiler is old", "user_stated", "global"),
        ((calls("gauge"),), "pressure is low", "tool_observed", "global"),
        ((calls("look_back"),), "serviced in May", "recalled", "session"),
    ],
)
def test_kairo_classes_the_support_itself(chat, before, quote, support, persistence):
    session = chat.session()
    chat.say("My boiler is old.", session=session)
    claim = calls("author_state", kind="belief", key="k", value="v", quote=quote, support="user_stated")
    chat.say("And so?", *before, claim, session=session)
    field = chat.fields("beliefs")["k"]
    assert (field["support"], field["persistence"]) == (support, persistence)
    assert ("Demoted to this session (needs_evidence)" in chat.tool_results[-1]) == (persistence == "session")


@pytest.mark.parametrize(
    ("before", "quote"),
    [
        (calls("gauge", q='the moon\nis "green" cheese'), 'moon is "green" cheese'),
        (authors("goal", "g", "v", persistence="turn"), "Applied: established"),
        (calls_many(("look_back", {}), text="The moon is cheese."), "moon is cheese"),
    ],
)
def test_the_model_cannot_be_its_own_witness(chat, before, quote):
    chat.say("Hello.", before, authors("belief", "moon", "cheese", quote))
    assert "unresolved_quote" in chat.tool_results[-1]
    assert authored(chat) == {}


@pytest.mark.parametrize(
    ("proposal", "reason"),
    [
        (authors("belief", "home", "Rome", "I live in Rome"), "unresolved_quote"),
        (authors("belief", "home", "", operation="retract"), "unsupported_retraction"),
        (authors("goal", "", "v"), "invalid_key"),
        (authors("goal", "k", ""), "invalid_value"),
        (authors("goal", "k", "v" * 2001), "value_too_long"),
        (authors("stance", "k", "v"), "stance_disabled"),
    ],
)
def test_a_refusal_tells_the_model_why_and_the_turn_goes_on(chat, proposal, reason):
    chat.patch("~/", stance_authorship=False)
    turn = chat.say("I live in Oslo.", authors("belief", "home", "Oslo", "live in Oslo"), proposal)
    assert (turn["status"], turn["answer"]) == ("accepted", "Noted.")
    assert chat.tool_results[-1].startswith(f"Rejected ({reason}): ")
    assert [row["reason"] for row in chat.deltas(turn, decision="rejected")] == [reason]
    assert authored(chat) == {("home", "global"): "Oslo"}


def test_the_model_is_told_when_a_full_frame_has_no_room(chat, monkeypatch):
    monkeypatch.setattr(bounds, "MAX_DURABLE", 1)
    chat.say("Hello.", authors("identity_self_model", "i", "v"), authors("goal", "g", "v"))
    assert chat.tool_results[-1].startswith("Evicted at once")
    assert authored(chat) == {("i", "global"): "v"}


def test_a_change_that_was_reported_as_failed_is_not_made(chat, monkeypatch):
    observe, faults = candidates.observe, [OperationalError()]

    def failing_once(book, handle, observations):
        if faults and observations[-1].kind == "tool_call":
            raise faults.pop()
        return observe(book, handle, observations)

    monkeypatch.setattr(candidates, "observe", failing_once)
    assert chat.say("Hello.", authors("goal", "k", "v"))["status"] == "accepted"
    assert chat.tool_results[0].startswith("Error")
    assert authored(chat) == {}


def test_a_stance_falls_at_settlement_if_stances_were_switched_off_meanwhile(chat):
    pause = Pause()
    started = chat.start(
        "Hello.", authors("stance", "k", "v"), authors("goal", "g", "v"), says_slowly("So", pause)
    )
    pause.wait_reached()
    chat.patch("~/", stance_authorship=False)
    pause.release()
    assert [row["reason"] for row in chat.deltas(started.result(), key="k")] == [
        "established",
        "stance_disabled",
    ]
    assert authored(chat) == {("g", "global"): "v"}


@pytest.mark.parametrize("order", [1, -1])
def test_outside_content_demotes_a_self_description_made_before_or_after_it(chat, order):
    turn = chat.say("Hello.", *[authors("identity_self_model", "k", "v"), calls("gauge")][::order])
    assert [row["reason"] for row in chat.deltas(turn, decision="demoted")] == ["outside_content"]
    assert authored(chat) == {("k", "session"): "v"}
    assert chat.fields("identity")["k"]["promotable"] is False


@pytest.mark.parametrize(
    ("kind", "dimension"), [("attend", "attention"), ("expect", "expectations"), ("doubt", "uncertainties")]
)
def test_a_working_note_is_reasoning_for_the_session(chat, kind, dimension):
    chat.say("Hello.", calls("working_note", kind=kind, topic="boiler", note="it may leak"))
    field = chat.fields(dimension)["boiler"]
    assert (field["source"], field["persistence"]) == ("model_reasoning", "session")
    assert "boiler: it may leak" in chat.prompt


def remembered(chat):
    for delivery in Delivery.objects.filter(destination="memory"):
        to_memory(delivery)
    return list(Memory.objects.filter(text__startswith="Kept").values_list("text", flat=True))


@pytest.mark.parametrize(
    ("before", "asked", "is_kept"),
    [
        ((), {"quote": "have a dog"}, True),
        ((), {"kind": "insight"}, True),
        ((), {}, False),
        ((), {"kind": "insight", "quote": "have a cat"}, False),
        ((), {"kind": "insight", "text": "  "}, False),
        ((calls("gauge"),), {"kind": "insight"}, False),
        ((calls("look_back"),), {"quote": "serviced in May"}, False),
    ],
)
def test_remember_uses_the_same_resolver(chat, before, asked, is_kept):
    chat.say("I have a dog.", *before, calls("remember", **{"text": "Kept: a dog", **asked}))
    assert chat.tool_results[-1].startswith("Error") is not is_kept
    assert remembered(chat) == ["Kept: a dog"] * is_kept


def test_a_failed_turn_keeps_neither_field_nor_memory(chat):
    note = calls("remember", text="Kept: a dog", quote="have a dog")
    turn = chat.say("I have a dog.", note, authors("goal", "k", "v"), fails(400))
    assert chat.deltas(turn)[-1]["decision"] == "discarded"
    assert (chat.frame()["fields"], remembered(chat)) == ([], [])


@pytest.mark.parametrize("temporary", [True, False])
def test_off_the_record_only_what_was_authored_to_last_is_stored(chat, temporary):
    chat = chat if temporary else chat.another_persona("quiet", off_record=True)
    words = "I love zebra zebra crossings!"

    def replies():
        return (
            calls("working_note", kind="attend", topic="zebra"),
            calls("gauge", q="zebra"),
            calls("zebra"),
            authors("belief", "zebra", "zebra", "never said zebra"),
            authors("goal", "zebra", "zebra", persistence="turn"),
            authors("belief", "walks", "likes walking", "love zebra"),
        )

    turn = chat.say(words, *replies(), session=chat.session(temporary=temporary))
    for _ in range(2):
        chat.model.script_for(words, *replies())
        turn = chat.post(f"turns/{turn['id']}/regenerate/")
    assert "walks: likes walking" in chat.prompt
    assert not Text.objects.filter(body__icontains="zebra").exists()
    assert Text.objects.filter(body="likes walking").exists() is not temporary
    assert [field["key"] for field in chat.frame()["fields"]] == ([] if temporary else ["walks"])
