from dataclasses import replace

import pytest

from agent.calls import binding
from agent.engine.explicit_requests import NAME_KEY, what_was_asked
from tests.model_server import authors, fails, says


@pytest.fixture
def toolless(chat, settings):
    settings.KAIRO_MODEL_TOOLS = False
    return chat


@pytest.mark.parametrize(
    ("message", "words"),
    [
        ("Remember that I'm vegetarian.", ["I'm vegetarian"]),
        ("please remember my locker code is 4417", ["my locker code is 4417"]),
        ("Thanks. Don’t forget: the bins go out on Monday!", ["the bins go out on Monday"]),
        ("Can you remember that I use v1.2 of it?", ["I use v1.2 of it"]),
        ("Call me Sam.", ["Sam"]),
        ("From now on, call me Dr Ray please", ["Dr Ray"]),
        ("Remember to water the plants.", []),
        ("Do you remember that I moved?", []),
        ("I remember that summer well.", []),
        ("Call me later.", []),
        ("Call me when the build is done.", []),
        ("Note that the function returns None. Why?", []),
    ],
)
def test_only_an_explicit_request_is_one(message, words):
    assert [asked.words for asked in what_was_asked(message)] == words


def test_a_model_without_tools_files_the_users_own_words(toolless):
    toolless.model.script(says("Will do."), says('```json\n{"key": "Diet", "kind": "belief"}\n```'))
    turn = toolless.say("Remember that I'm vegetarian.")
    field = toolless.fields("beliefs")["diet"]
    assert (field["value"], field["support"]) == ('the user said "I\'m vegetarian"', "user_stated")
    assert [call["purpose"] for call in toolless.trace(turn)["calls"]] == ["answer", "label"]
    toolless.say("Good morning.")
    assert "vegetarian" in toolless.prompt
    assert "tools" not in toolless.model.requests[-1]


@pytest.mark.parametrize("label", [fails(400), says("I cannot."), says('{"key": "diet"}')])
def test_the_request_is_kept_even_if_the_model_cannot_file_it(toolless, label):
    toolless.model.script(says("Will do."), label)
    assert toolless.say("Remember that I'm vegetarian.")["status"] == "accepted"
    assert toolless.fields("preferences")["vegetarian"]["source"] == "present_user_event"


def test_a_careless_key_does_not_displace_an_unrelated_note(toolless):
    for note in ("I'm vegetarian", "my bike is red"):
        toolless.model.script(says("Will do."), says('{"key": "user", "kind": "belief"}'))
        toolless.say(f"Remember that {note}.")
    toolless.say("Good morning.")
    assert "vegetarian" in toolless.prompt
    assert "my bike is red" in toolless.prompt


def test_a_new_name_replaces_the_old(toolless):
    toolless.say("Call me Sam.")
    toolless.say("Call me Samira.")
    assert toolless.fields("preferences")[NAME_KEY]["value"] == "Samira"


def test_what_the_model_kept_itself_is_not_kept_twice(chat):
    chat.say(
        "Remember that I'm vegetarian.",
        authors("belief", "diet", "vegetarian", "I'm vegetarian"),
        says("Yes."),
    )
    assert chat.fields("preferences") == {}


def test_a_small_model_gets_plain_notes_and_only_the_beliefs_at_issue(chat, monkeypatch):
    chat.say("My locker code is 4417.", authors("belief", "locker", "4417", "code is 4417"), says("Yes."))
    chat.say("Call me Sam.")
    real = binding._of_environment()
    monkeypatch.setattr(
        binding,
        "_of_environment",
        lambda: replace(real, profile=replace(real.profile, compact=True, tools=False)),
    )
    chat.say("Suggest a dinner.")
    assert chat.prompt.endswith("Sam\n[End of notes]\n\nNow reply to my message: Suggest a dinner.")
    assert "4417" not in chat.prompt
    chat.say("Open the locker.")
    assert "locker: 4417" in chat.prompt
    assert "<kairo" not in chat.prompt
