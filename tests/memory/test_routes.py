import uuid

import pytest

from agent.services.accounts.users import add_user
from memory.models import Kind
from tests.chatting import client_of
from tests.memory.stack import ago

KAIRO = "/api/v1/personas/kairo"
MEMORIES = f"{KAIRO}/memories/"
NEEDED = {
    "summary": {"scope": "month", "start": "2020-01-01", "end": "2020-01-31"},
    "relationship": {"entity": "Ana"},
    "entity_model": {"entity": "Ana"},
}

pytestmark = pytest.mark.usefixtures("no_embedder")


def texts(api, **filters):
    return [row["text"] for row in api.get(MEMORIES, filters).json()["results"]]


def test_every_kind_can_be_added_listed_forgotten_and_recovered(api):
    schemas = api.get("/api/v1/memory-kinds/").json()
    assert len(schemas) == len(Kind.values) == 15
    del schemas[Kind.CHAT]  # Only Kairo writes one.
    for kind, schema in schemas.items():
        added = api.post(
            MEMORIES, {"kind": kind, "text": f" A {kind}\n", "details": NEEDED.get(kind, {})}
        ).json()
        assert (set(added["details"]), added["created_by"]) == (set(schema["properties"]), "owner")
        assert api.post(f"/api/v1/memories/{added['id']}/forget/").json()["forgotten"]
        assert texts(api, forgotten=True) == texts(api, kind=kind) == [f" A {kind}\n"]
        assert not api.post(f"/api/v1/memories/{added['id']}/recover/").json()["forgotten"]


def test_each_wrong_field_is_named_and_nothing_is_stored(api, stack):
    def faults(kind="note", **given):
        response = api.post(MEMORIES, {"kind": kind, "text": "Words", **given})
        assert response.status_code == 400
        return list(response.json().get("details", response.json()))

    wrong = {"valence": 2, "arousal": "NaN", "lessons": ["Fine", 7], "colour": "red"}
    assert sorted(faults("episode", details=wrong)) == ["arousal", "colour", "lessons.1", "valence"]
    assert faults("relationship") == ["entity"]
    assert faults("summary", details={**NEEDED["summary"], "end": "2019-01-01"}) == ["non_field_errors"]
    for field, value in (
        ("kind", "dream"),
        ("text", " \n"),
        ("confidence", "NaN"),
        ("said_at", ago(-1).isoformat()),
        ("said_at", "0001-01-01T00:00:00Z"),
        ("source_type", "seed"),
        ("source_episodes", [str(uuid.uuid4())]),
    ):
        assert faults(**{field: value}) == [field]
    assert api.post(MEMORIES, {"kind": "note", "text": "x" * 1_000_001}).status_code == 413
    assert api.get(f"{KAIRO}/load/", {"budget": 0}).status_code == 400
    assert not stack.all.exists()


def test_lists_are_filtered(api, stack):
    stack.add("goal", "我下周要去东京出差", type="commitment", said_at=ago(9))
    stack.add("goal", "Buy milk", status="completed")
    for text in ("A stranger", "A friend"):
        stack.add("relationship", text, entity="Ana")
    trip = ["我下周要去东京出差"]
    assert texts(api, q="东京") == texts(api, type="commitment") == texts(api, protected=True) == trip
    assert texts(api, status="active") == texts(api, until=ago(1).isoformat()) == trip
    assert texts(api, entity="ana", current=True) == ["A friend"]
    assert texts(api, current=False) == texts(api, superseded=True) == ["A stranger"]
    assert [texts(api, q=odd) for odd in ("`", "%", "C:\\tmp\\", "???")] == [[]] * 4
    assert [row["text"] for row in api.get(f"{KAIRO}/fading/").json()["results"]] == []


def test_the_owners_decisions_and_their_record(api, stack):
    episode = stack.add("episode", "The valve stuck", said_at=ago(400))
    assert [row["text"] for row in api.get(f"{KAIRO}/fading/").json()["results"]] == [episode.text]
    added = api.post(MEMORIES, {"kind": "playbook", "text": "Tap it", "derived_from": [str(episode.uid)]})
    memory = f"/api/v1/memories/{added.json()['id']}"
    assert api.post(f"{memory}/protect/").json()["protected"]
    assert api.post(f"{memory}/use/", {"worked": True}).json()["details"]["uses"] == 1
    assert api.post(f"{memory}/confidence/", {"confidence": 0.5}).json()["confidence"] == 0.5
    assert api.post(f"{memory}/reinforce/").json()["confidence"] == 0.6
    assert api.post(f"{memory}/share/", {"access_grants": ["*"]}).json()["access_grants"] == ["*"]
    assert api.post(f"{memory}/revise/", {"details": {"steps": "no list"}}).json().keys() == {"details"}
    revised = api.post(f"{memory}/revise/", {"details": {"steps": ["Tap twice"]}}).json()
    assert api.get(f"{memory}/").json()["superseded_by"] == revised["id"]
    assert api.post(f"{memory}/revise/", {"text": "Again"}).status_code == 409
    assert [change["by"] for change in api.get(f"{memory}/changes/").json()["results"]] == ["owner"] * 6
    walked = api.get(f"/api/v1/memories/{revised['id']}/provenance/").json()["memories"]
    assert [each["text"] for each in walked] == ["Tap it", "Tap it", episode.text]


def test_users_with_like_names_each_reach_only_their_own(db):
    clients = {name: client_of(add_user(name)) for name in ("john_doe", "john-doe", "john")}
    ids = [
        api.post(MEMORIES, {"kind": "note", "text": f"100% {name}"}).json()["id"]
        for name, api in clients.items()
    ]
    for name, api in clients.items():
        assert texts(api) == texts(api, q="100%") == [f"100% {name}"]
    for verb in ("forget", "recover", "protect", "reinforce", "share", "revise"):
        assert clients["john"].post(f"/api/v1/memories/{ids[0]}/{verb}/", {"text": "Mine"}).status_code == 404
    cited = {"kind": "note", "text": "Cites", "derived_from": ids[:1]}
    assert clients["john"].post(MEMORIES, cited).status_code == 400


def test_a_filter_or_a_reference_that_means_nothing_is_refused_by_name(api, stack):
    for name, value in (("forgotten", "never"), ("current", "2"), ("since", "0001-01-01T00:00:00+14:00")):
        response = api.get(MEMORIES, {name: value})
        assert (response.status_code, list(response.json())) == (400, [name])
    note = stack.add("note", "Tap it")
    assert texts(api, forgotten="no") == texts(api, forgotten="", since="2020-01-01") == [note.text]
    response = api.post(f"/api/v1/memories/{note.uid}/reinforce/", {"evidence": [str(uuid.uuid4())]})
    assert (response.status_code, list(response.json())) == (400, ["evidence"])
