"""No way into a prompt shows the past as the present."""

import pytest

from tests.agent.truth import asked, bare_lines, beliefs, believed, current, remembered, settle, told
from tests.chatting import client_of
from tests.model_server import authors, calls, says

CODE = "My locker code is quince4417."
WAYS_IN = [
    ("Which locker code do I have?",),
    ("What did I tell you about my locker?",),
    ("Look.", calls("recall", query="locker code"), says("Seen.")),
    ("Look.", calls("search_archive", query="locker"), says("Seen.")),
    ("Look.", calls("search_archive", query="locker code", exact=True), says("Seen.")),
    ("Look.", calls("review_memory", at="newest", arguments={"kind": "raw"}), says("Seen.")),
]


@pytest.fixture
def chat(idle_chat):
    return idle_chat


@pytest.mark.parametrize("way", WAYS_IN)
def test_a_forgotten_fact_comes_back_by_no_way_until_it_is_recovered(chat, way):
    note = remembered(chat, CODE, "Got it, your locker code is quince4417.")
    told(chat, "Which code opens my locker?", says("It is quince4417."))
    told(chat, "I wrote my locker code, quince4417, on my hand.")
    chat.post(f"memories/{note}/forget/")
    assert "quince4417" not in asked(chat, *way)
    chat.post(f"memories/{note}/recover/")
    assert "quince4417" in asked(chat, *way)


@pytest.mark.parametrize("way", WAYS_IN)
def test_a_corrected_fact_has_its_correction_beside_it(chat, way):
    note = remembered(chat, f"{CODE}\nOne.\nTwo.\nThree.", "So quince4417 is the locker code.")
    told(chat, "Which code opens my locker?", says("It is quince4417."))
    chat.post(f"memories/{note}/revise/", text="My locker code is medlar9021.")
    prompt = asked(chat, *way)
    assert "medlar9021" in prompt
    assert bare_lines(prompt, "quince4417", "medlar9021") == []


@pytest.mark.parametrize(("decision", "body"), [("forget", {}), ("revise", {"text": "I am a pescatarian."})])
def test_a_decision_on_a_request_to_remember_reaches_its_echoes(chat, decision, body):
    told(chat, "Please remember that I am vegetarian.")
    told(chat, "What diet do I keep?", says("You are vegetarian."))
    chat.post(f"memories/{chat.rows('~/memories/', kind='belief')[0]['id']}/{decision}/", **body)
    settle()
    lines = asked(chat, "What did I tell you about my diet?").splitlines()
    assert [line for line in lines if "vegetarian" in line and "[Later" not in line] == []


def test_only_the_latest_of_a_chain_is_named_and_a_retracted_field_is_marked(chat):
    for city in ("Leeds", "Bristol", "York"):
        believed(chat, "home", city, f"I live in {city}.")
    prompt = asked(chat, "What did I tell you about where I live?")
    assert "I live in Leeds. [Later: home: York]" in prompt
    assert bare_lines(prompt, "Bristol", "York") == []
    chat.post("~/frame/corrections/", dimension="beliefs", key="home", value=None, reason="I moved.")
    settle()
    assert "I live in York. [Later: this no longer holds]" in asked(
        chat, "What did I tell you about where I live?"
    )


def test_a_regeneration_that_keeps_nothing_leaves_the_message_standing(chat):
    turn = believed(chat, "home", "Leeds", "I live in Leeds.")
    chat.post(f"turns/{turn['id']}/regenerate/")
    settle()
    prompt = asked(chat, "Where do I live?")
    assert ("I live in Leeds." in prompt, "Later" in prompt) == (True, False)


def test_forgetting_one_fact_hides_no_near_twin_and_nothing_said_anew(chat):
    tom = remembered(chat, "Tom is allergic to peanuts.")
    remembered(chat, "Ana is allergic to peanuts.")
    told(chat, "Tom plays the cello.", says("Tom must practise a lot."))
    chat.post(f"memories/{tom}/forget/")
    assert current(chat, "note") == ["Ana is allergic to peanuts."]
    assert "Tom is allergic" not in asked(chat, "What did I tell you about peanuts?")
    assert "Tom must practise" in asked(chat, "What did I tell you about the cello?")
    told(chat, "Tom is allergic to peanuts.")
    assert "Tom is allergic" in asked(chat, "What did I tell you about peanuts?")


def test_the_open_chat_loses_a_forgotten_fact_and_keeps_the_rest(chat):
    session, said = chat.session(), f"I swim on Fridays.\n{CODE}"
    told(
        chat,
        said,
        calls("remember", text=CODE, quote=CODE),
        says("Nice.\nquince4417, noted."),
        session=session,
    )
    chat.post(f"memories/{chat.rows('~/memories/', kind='note')[0]['id']}/forget/")
    prompt = asked(chat, "Go on.", session=session)
    assert ("quince4417" in prompt, "I swim on Fridays." in prompt, "Nice." in prompt) == (False, True, True)


@pytest.mark.parametrize("kind", ["note", "belief", "raw"])
def test_forgetting_any_record_of_a_fact_forgets_the_others_and_recovering_brings_all_back(chat, kind):
    told(
        chat,
        CODE,
        calls("remember", text=CODE, quote=CODE),
        authors("belief", "locker", "quince4417", CODE),
        says("Yes."),
    )
    (one,) = (memory["id"] for memory in chat.rows("~/memories/", kind=kind) if "quince" in memory["text"])
    chat.post(f"memories/{one}/forget/")
    settle()
    assert (beliefs(chat), current(chat, "note"), "quince4417" in asked(chat, "My locker code?")) == (
        {},
        [],
        False,
    )
    chat.post(f"memories/{one}/recover/")
    settle()
    assert (beliefs(chat), current(chat, "note")) == ({"locker": "quince4417"}, [CODE])


def test_a_recovery_that_the_model_would_not_see_is_refused_with_its_cause(chat):
    old = remembered(chat, "I live in Leeds.", attribute="home")
    chat.post(f"memories/{old}/forget/")
    remembered(chat, "I live in York.", attribute="home")
    refusal = chat.api.post(chat.url(f"memories/{old}/recover/"))
    assert (refusal.status_code, "A later memory" in refusal.json()["detail"]) == (409, True)
    assert chat.get(f"memories/{old}/")["forgotten"]


def test_an_open_chat_gets_what_is_added_recovered_or_superseded_elsewhere(chat):
    session = chat.session()

    def system():
        told(chat, "Go on.", session=session)
        return chat.model.requests[-1]["messages"][0]["content"]

    first = system()
    remembered(chat, "I live in Leeds.", session=session, attribute="home")
    assert system() == first
    note = chat.post("~/memories/", kind="note", text="Is vegetarian.")["id"]
    assert system().index("Leeds") < system().index("vegetarian")
    chat.post(f"memories/{note}/forget/")
    assert "vegetarian" not in system()
    chat.post(f"memories/{note}/recover/")
    assert "vegetarian" in system()
    remembered(chat, "I live in York.", attribute="home")
    assert ("York" in system(), "Leeds" in system()) == (True, False)


def test_an_entity_is_not_shown_the_private_successor_of_what_it_may_read(chat):
    said = "I work at Initech."
    told(
        chat,
        said,
        calls("remember", text=said, quote=said),
        authors("belief", "job", "Initech", said),
        says("Yes."),
    )
    chat.post(f"memories/{chat.rows('~/memories/', kind='note')[0]['id']}/share/", access_grants=["scout"])
    scout = client_of(chat.user, entity="scout")
    assert "Initech" in scout.get(chat.url("~/load/")).json()["text"]
    chat.post("~/frame/corrections/", dimension="beliefs", key="job", value="Globex", reason="I left.")
    settle()
    assert scout.get(chat.url("~/load/")).json()["text"] == ""
    assert bare_lines(chat.get("~/load/")["text"], "Initech", "Globex") == []
