import pytest

from tests.model_server import authors, fails, last_user_text


@pytest.fixture
def chat(idle_chat):
    idle_chat.say("Begin.", authors("goal", "plan", "the first plan"))
    yield idle_chat
    assert idle_chat.faults() == []


def goals(chat):
    return {key: field["value"] for key, field in chat.fields("goals").items()}


def regenerate(chat, turn, *replies):
    chat.model.script(*replies)
    return chat.post(f"turns/{turn['id']}/regenerate/")


def retracts():
    return authors("goal", "plan", "", operation="retract")


@pytest.mark.parametrize(
    "change", [authors("goal", "plan", "changed"), authors("goal", "new", "changed"), retracts()]
)
def test_regenerating_undoes_the_turn_before_the_model_is_called(chat, change):
    first = chat.fields("goals")["plan"]
    retry = regenerate(chat, chat.say("Change it.", change))
    assert "the first plan" in chat.prompt
    assert "changed" not in chat.prompt
    assert goals(chat) == {"plan": "the first plan"}
    assert chat.fields("goals")["plan"]["created_at"] == first["created_at"]
    assert [row["at"] >= retry["created_at"] for row in chat.deltas(retry, reason="undone")] == [True]


@pytest.mark.parametrize("change", [authors("goal", "plan", "changed"), retracts()])
def test_each_regeneration_in_a_chain_starts_from_the_same_state(chat, model, change):
    turn = chat.say("Change it.", change)
    for replies in ([change], [], [change], [authors("goal", "new", "v")], []):
        calls_before = len(model.requests)
        turn = regenerate(chat, turn, *replies)
        assert "the first plan" in last_user_text(model.requests[calls_before])
    assert goals(chat) == {"plan": "the first plan"}


def test_editing_undoes_every_turn_that_leaves_the_branch(chat):
    session = chat.session()
    chat.say("Zero.", authors("goal", "kept", "v"), session=session)
    edited = chat.say("One.", authors("goal", "plan", "second"), authors("goal", "a", "v"), session=session)
    chat.say("Two.", authors("goal", "plan", "third"), session=session)
    chat.say("Three.", retracts(), session=session)
    chat.model.script(authors("goal", "b", "v"))
    chat.post(f"turns/{edited['id']}/edit/", text="Other.")
    assert goals(chat) == {"plan": "the first plan", "kept": "v", "b": "v"}


def test_a_retry_that_fails_leaves_the_state_and_a_later_one_still_undoes_it(chat):
    turn = chat.say("Change it.", authors("goal", "plan", "changed"))
    before = chat.frame()
    assert regenerate(chat, turn, fails(400))["status"] == "failed"
    assert chat.frame() == before
    regenerate(chat, turn)
    assert goals(chat) == {"plan": "the first plan"}


def test_what_another_session_has_replaced_since_stays(chat):
    turn = chat.say("Change it.", authors("goal", "plan", "changed"))
    chat.say("Elsewhere.", authors("goal", "plan", "theirs"))
    regenerate(chat, turn)
    assert goals(chat) == {"plan": "theirs"}


@pytest.mark.parametrize("value", ["the owner's", None])
def test_a_regeneration_neither_undoes_nor_overrides_a_later_correction(chat, value):
    turn = chat.say("Plan for Porto.", authors("goal", "plan", "Porto", "for Porto"))
    chat.post("~/frame/corrections/", dimension="goals", key="plan", value=value, reason="Wrong.")
    regenerate(chat, turn, authors("goal", "plan", "Porto", "for Porto"))
    assert "owner_corrected" in chat.tool_results[0]
    assert goals(chat).get("plan") == value
