from uuid import uuid4

import pytest

from agent.turn_state import reducers
from frames.rules.values import Place
from frames.store import candidates
from kairo_core.ledger.book import ledger
from tests.agent.tooling import offer_test_tools
from tests.model_server import calls, last_user_text, says


def observed(persona, reduce):
    """The fields of a new candidate, after one observation."""
    with ledger(persona) as book:
        handle = candidates.begin(book, uuid4(), Place(uuid4()))
        handle, rulings = candidates.observe(book, handle, [reduce(handle)])
    assert {ruling.decision for ruling in rulings} == {"applied"}
    return handle.overlay.fields


def test_the_request_sets_a_task_an_intention_and_attention_for_its_turn_only(idle_chat):
    turn = idle_chat.say("Hello, where is the boiler?")
    fields = idle_chat.frame(revision=idle_chat.trace(turn)["calls"][0]["revision"])["fields"]
    assert {(f["dimension"], f["key"], f["value"]) for f in fields} == {
        ("goals", "foreground task", "answer the user"),
        ("intentions", "response", "answer a question"),
        ("attention", "boiler", "raised now"),
    }
    assert idle_chat.frame()["fields"] == []


def test_topics_are_the_most_frequent_content_words():
    assert reducers.topics_of(f"Thanks! The tap, the tap, a boiler, a sink and an elm {'x' * 50}") == [
        "tap",
        "boiler",
        "sink",
    ]


@pytest.mark.parametrize(("words", "sign"), [("I love this, wonderful!", 1), ("I don’t love this!", -1)])
def test_affect_follows_the_sentiment_part_of_the_way(idle_chat, words, sign):
    idle_chat.say(words)
    affect = {key: float(field["value"]) for key, field in idle_chat.fields("affect").items()}
    assert 0 < sign * affect["valence"] <= 0.4
    assert 0 < affect["arousal"] <= 0.4


def test_what_was_retrieved_becomes_active_once_and_within_the_cap(persona):
    refs = [f"memory:{n}" for n in (0, *range(14))]
    fields = observed(persona, lambda handle: reducers.retrieval(handle, "memory", refs))
    assert {at[:2] for at in fields} == {("active_memories", ref) for ref in refs[-12:]}


def test_a_search_that_finds_nothing_leaves_a_fading_doubt(persona):
    (doubt,) = observed(
        persona, lambda handle: reducers.empty_retrieval(handle, "memory", "my boiler")
    ).values()
    assert (doubt.address.dimension, doubt.address.persistence) == ("uncertainties", "session")
    assert (doubt.value, doubt.provenance.half_life) == ("nothing was found on boiler", 900)


def test_a_failure_is_forecast_until_the_tool_works(idle_chat, model, monkeypatch):
    offer_test_tools(monkeypatch)
    idle_chat.say("Hello.", calls("gauge", q="break"), calls("gauge"))
    prompts = [last_user_text(request) for request in model.requests]
    assert ["would fail again" in prompt for prompt in prompts] == [False, True, False]
    assert "called gauge: worked" in prompts[2]


def test_a_claim_in_prose_changes_nothing_and_the_ledger_says_so(idle_chat):
    turn = idle_chat.say("Hello.", says("I now believe that the moon is cheese."))
    (row,) = idle_chat.deltas(turn, source="generated_self_report")
    assert (row["decision"], row["value"]) == ("rejected", "I now believe that the moon is cheese")
    assert idle_chat.fields("beliefs") == {}
