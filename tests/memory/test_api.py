import pytest

from kairo_core.models import Persona
from memory.embedding import embed_pending
from memory.models import Epoch, Memory, Passage, Stack

pytestmark = pytest.mark.usefixtures("no_embedder")


def recall(api, slug, **query):
    return api.get(f"/api/v1/personas/{slug}/recall/", query)


def test_the_route_gives_the_ranking_best_first(api, persona, say):
    said = say("A red tulip", "A tulip", "Quite")
    body = recall(api, persona.slug, q="red tulip", limit=2).json()
    best, second = body["results"]
    assert (best["text"], best["kind"], best["external_id"]) == ("A red tulip", "raw", None)
    assert (best["id"], best["session"]) == (str(Memory.objects.get(position=0).uid), str(said[0].thread))
    assert best["score"] > second["score"]
    assert body["next"] is None
    assert "words alone" in body["degraded"]


@pytest.mark.parametrize("text", ["`", "C:\\tmp\\", "the", "???", "%", '" OR *', "\x00"])
def test_no_query_is_read_as_syntax(api, persona, say, text):
    say("A red tulip")
    assert recall(api, persona.slug, q=text).json()["results"] == []


@pytest.mark.parametrize(
    ("query", "field"), [({}, "q"), ({"q": "x" * 2001}, "q"), ({"q": "x", "limit": "0"}, "limit")]
)
def test_a_bad_parameter_is_named(api, persona, query, field):
    response = recall(api, persona.slug, **query)
    assert (response.status_code, list(response.json())) == (400, [field])


def test_another_users_persona_is_not_found(api, django_user_model):
    Persona.objects.create(owner=django_user_model.objects.create(username="else"), slug="theirs", name="T")
    assert recall(api, "theirs", q="tulip").status_code == 404


def test_the_console_searches_memories_by_their_words(admin_client, say):
    say("我下周要去东京出差", "A red tulip")
    page = admin_client.get("/admin/memory/memory/", {"q": "东京"})
    assert [memory.text for memory in page.context["cl"].result_list] == ["我下周要去东京出差"]


def test_the_console_shows_every_model(admin_client, persona, say, embedder):
    say("A red tulip")
    embed_pending()
    Epoch.objects.create(persona=persona, number=1, name="Porto")
    for model in (Memory, Epoch, Passage, Stack):
        pages = f"/admin/memory/{model._meta.model_name}/"
        assert admin_client.get(pages).status_code == 200
        assert admin_client.get(f"{pages}{model.objects.get().pk}/change/").status_code == 200
