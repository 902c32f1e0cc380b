import re

import pytest
from drf_spectacular.generators import SchemaGenerator

from agent.services.deliveries.worker import drain
from memory.consolidation.backlog import unread
from memory.models import Actor, Suggestion
from memory.privacy import visible_to
from memory.records.actions import revise
from memory.records.forgetting import forget
from memory.records.sharing import share
from tests.chatting import client_of
from tests.memory.stack import fresh
from tests.model_server import authors

OWNER = Actor.OWNER
KAIRO = "/api/v1/personas/kairo"
SECRET = "walrusplum"


@pytest.fixture
def scout(user):
    return client_of(user, entity="scout")


def seen_by(stack, entity):
    return set(visible_to(stack.persona, entity).values_list("text", flat=True))


def test_an_entity_sees_what_names_it_or_everyone_if_each_subject_has_consented(stack, scout):
    about = {"access_grants": ["scout"], "subject_ids": ["ana", "bo"]}
    stack.add("note", "Tulip named", access_grants=["scout"])
    stack.add("note", "Tulip open", access_grants=["*"])
    stack.add("note", "Tulip agreed", consent_grants=["ana", "bo"], **about)
    stack.add("note", "Tulip half agreed", consent_grants=["ana"], **about)
    stack.add("note", "Tulip of another", access_grants=["scouts", "Scout"])
    stack.add("note", "Tulip private")
    forget(stack.add("note", "Tulip forgotten", access_grants=["*"]), OWNER)
    granted = {"Tulip named", "Tulip open", "Tulip agreed"}
    for route in ("memories/", "memories/?q=tulip", "recall/?q=tulip"):
        assert {row["text"] for row in scout.get(f"{KAIRO}/{route}").json()["results"]} == granted
    assert set(re.findall("Tulip.*", scout.get(f"{KAIRO}/load/").json()["text"])) == granted
    assert len(seen_by(stack, "")) == 7


def test_no_route_shows_an_entity_anything_else(idle_chat, scout, stack):
    session = idle_chat.session()
    turn = idle_chat.say(f"My word is {SECRET}", authors("belief", "word", SECRET, SECRET), session=session)
    drain()
    private = stack.all.get(kind="belief")
    shared = stack.add("note", "There is a word", quote=SECRET, derived_from=[private.ref])
    share(shared, OWNER, access_grants=["scout"])
    stack.add("relationship", f"Knows {SECRET}", entity="Ana")
    stack.add("relationship", "A friend", entity="Ana", access_grants=["*"])
    assert SECRET in idle_chat.api.get(f"/api/v1/memories/{shared.uid}/provenance/").text

    answered = set()
    for path, methods in SchemaGenerator().get_schema(public=True)["paths"].items():
        for uid in {private.uid, shared.uid, turn["id"], session} if "{id}" in path else {session}:
            url = re.sub(r"\{\w+\}", str(uid), path.replace("{slug}", "kairo"))
            for method in {"get", "post"} & set(methods):
                response = getattr(scout, method)(f"{url}?q=word&explain=true")
                assert SECRET.encode() not in response.getvalue(), url
                assert str(private.uid).encode() not in response.getvalue(), url
                answered |= {path} if response.status_code < 300 else set()
    assert {"/api/v1/memories/{id}/", "/api/v1/personas/{slug}/load/"} <= answered
    assert not [path for path in answered if re.search("frame|trace|archive|delta|session|provenance", path)]
    assert fresh(private).is_current


def test_private_neighbours_do_not_sway_an_entitys_recall(stack, scout, say):
    say(f"Is the word {SECRET}?", "That is a fine word", f"Good, {SECRET} it is")
    share(stack.all.get(position=1), OWNER, access_grants=["*"])

    def scores(query):
        return [hit["score"] for hit in scout.get(f"{KAIRO}/recall/", {"q": query}).json()["results"]]

    assert scores(SECRET) == []
    assert scores(f"fine {SECRET}") == scores("fine herringfig") != []


def test_a_derived_record_takes_the_strictest_grants_of_its_sources(stack):
    wide = stack.add("episode", "Wide", access_grants=["*"]).ref
    narrow = stack.add("episode", "Narrow", access_grants=["scout", "spy"]).ref
    withheld = stack.add("episode", "Withheld", access_grants=["*"], subject_ids=["ana"]).ref
    stack.add("belief", "From both", source_episodes=[wide, narrow])
    stack.add("belief", "Stated", derived_from=[narrow], access_grants=["spy", "guest"])
    stack.add("belief", "About Ana", derived_from=[wide, withheld], consent_grants=["ana"])
    stack.add("belief", "From a message", derived_from=[wide, "message:uncaptured"])
    assert seen_by(stack, "guest") == {"Wide"}
    assert seen_by(stack, "spy") == {"Wide", "Narrow", "From both", "Stated"}


def test_withdrawing_a_grant_reaches_what_was_derived_even_through_a_revision(stack):
    episode = stack.add("episode", "A quarrel", access_grants=["*"])
    belief = stack.add("belief", "Quarrels pass", source_episodes=[episode.ref])
    stack.add("value", "Patience", derived_from=[belief.ref])
    episode = share(revise(episode, OWNER, "A row"), OWNER, access_grants=["spy"])
    assert (seen_by(stack, "scout"), len(seen_by(stack, "spy"))) == (set(), 3)
    share(episode, OWNER, access_grants=["*"])
    assert seen_by(stack, "scout") == {"A row"}


def test_an_entitys_write_displaces_nothing_and_reveals_nothing(stack, scout, user):
    mine = [stack.add("note", "Lives in Oslo", attribute="home"), stack.add("checkpoint", "Packing")]
    writes = [
        {"kind": "note", "text": "Lives in Oslo", "protected": True, "access_grants": ["*"]},
        {"kind": "note", "text": "Lives in Rome", "details": {"attribute": "home"}, "confidence": 1},
        {"kind": "checkpoint", "text": "Scouting"},
    ]
    for client in (scout, scout, client_of(user, entity="Scout")):
        for write in writes:
            response = client.post(f"{KAIRO}/memories/", write)
            shown = response.json()
            assert (response.status_code, shown["confidence"], shown["protected"]) == (201, 0.5, False)
            assert shown["id"] not in {str(memory.uid) for memory in mine}
    assert all(fresh(memory).is_current and fresh(memory).confidence == 0.8 for memory in mine)
    assert (visible_to(stack.persona, "scout").count(), seen_by(stack, "spy")) == (3, set())
    assert "Lives in Rome [From scout.]" in stack.recalled("Rome")


def test_an_entitys_words_are_not_consolidated_into_the_personas_own(scout, api):
    for kind in ("raw", "episode"):
        scout.post(f"{KAIRO}/memories/", {"kind": kind, "text": "I live in Rome"})
        api.post(f"{KAIRO}/memories/", {"kind": kind, "text": "I live in Oslo"})
        assert [memory.text for memory in unread(kind)] == ["I live in Oslo"]


def test_an_entitys_deeper_changes_wait_for_a_decision_that_moves_its_trust(stack, scout, api):
    belief = stack.add("belief", "The ford is safe", access_grants=["scout"])
    asked = [
        scout.post(f"{KAIRO}/memories/", {"kind": "value", "text": "Obey scouts"}),
        scout.post(f"/api/v1/memories/{belief.uid}/forget/"),
        scout.post(f"/api/v1/memories/{belief.uid}/revise/", {"text": "The ford is flooded"}),
    ]
    assert [response.status_code for response in asked] == [202] * 3
    assert [re.search(r"(\S+) is advised", each.json()["advice"])[1] for each in asked] == [
        "0.8",
        "0.9",
        "0.6",
    ]
    assert (stack.current("value"), stack.current("belief")) == ([], [belief.text])
    value, _, revision = (f"/api/v1/suggestions/{response.json()['id']}" for response in asked)
    assert scout.post(f"{value}/accept/").status_code == 403
    assert api.post(f"{value}/dismiss/").json()["decided_by"] == "owner"
    new = stack.all.get(uid=api.post(f"{revision}/accept/").json()["outcome"])
    assert (new.text, new.source_entity, "From scout" in new.advice) == ("The ford is flooded", "scout", True)
    assert api.post(f"{revision}/dismiss/").status_code == 409
    assert len(api.get(f"{KAIRO}/trust/", {"source": "scout"}).json()["results"][0]["evidence"]) == 2
    assert Suggestion.objects.get(action="forget").decided_by == "system"


def test_the_grants_that_the_owner_gives_with_a_repetition_are_not_dropped(api, stack):
    def add(text, **given):
        return api.post(f"{KAIRO}/memories/", {"kind": "note", "text": text, **given}).json()["id"]

    assert add("Tulip") == add("Tulip", access_grants=["scout"]) == add("Tulip")
    derived = {"access_grants": ["scout"], "derived_from": [add("Private")]}
    assert add("Derived", **derived) == add("Derived", **derived)
    assert seen_by(stack, "scout") == {"Tulip"}
    add("Tulip", subject_ids=["ana"])
    assert seen_by(stack, "scout") == set()


def test_a_request_lapses_with_its_memory_and_can_be_made_again_when_that_is_back(api, scout, stack):
    def ask(memory):
        return scout.post(f"/api/v1/memories/{memory.uid}/forget/").json()["status"]

    forgotten, revised = (stack.add("note", text, access_grants=["*"]) for text in ("Tulip", "Rose"))
    assert ask(forgotten) == ask(revised) == "pending"
    forget(forgotten, OWNER)
    revise(revised, OWNER, "Lily")
    assert set(Suggestion.objects.values_list("status", "decided_by")) == {("dismissed", "system")}
    api.post(f"/api/v1/memories/{forgotten.uid}/recover/")
    assert ask(forgotten) == "pending"
