import pytest
from django.contrib.auth.models import User
from rest_framework.test import APIClient

from agent.services.accounts.users import ensure_owner
from kairo_core.models import Persona
from tests.chatting import client_of

API = "/api/v1/"


def bearer(token):
    return APIClient(headers={"Authorization": f"Bearer {token['secret']}"})


@pytest.fixture
def operator(db):
    return client_of(ensure_owner())


def test_an_application_provisions_a_user_with_a_persona_and_ends_them(operator, client, transactional_db):
    asked = {"username": "ada@example.org", "time_zone": "Asia/Tokyo", "operator": True}
    made = operator.post(f"{API}users/", asked).json()
    assert made.items() >= (asked | {"operator": False, "active": True}).items()
    assert operator.post(f"{API}users/", asked).json().keys() == {"username"}
    assert operator.get(f"{API}users/", {"username": made["username"]}).json()["results"] == [made]

    path = f"{API}users/{made['id']}/"
    ada = bearer(operator.post(f"{path}tokens/", {"name": "shop"}).json())
    assert ada.post(f"{API}personas/", {"slug": "tutor"}).status_code == 201
    assert ada.get(f"{API}users/").status_code == 403
    assert operator.get(f"{API}personas/tutor/").status_code == 404
    client.post(operator.post(f"{path}link/").json()["url"])
    assert client.get(f"{API}me/").json()["id"] == made["id"]

    operator.patch(path, {"active": False})
    assert ada.get(f"{API}me/").status_code == client.get(f"{API}me/").status_code == 401
    assert operator.post(f"{path}tokens/").status_code == operator.post(f"{path}link/").status_code == 409
    assert operator.delete(path).status_code == 204
    assert not Persona.objects.filter(slug="tutor").exists()


def test_the_last_operator_cannot_lock_themselves_out(operator):
    path = f"{API}users/{User.objects.get().pk}/"
    assert operator.patch(path, {"active": False}).json().keys() == {"active"}
    assert operator.delete(path).status_code == 409


def test_a_token_is_shown_once_narrowed_and_revoked(api):
    issued = api.post(f"{API}tokens/", {"name": "diary", "persona": "kairo", "write": False}).json()
    narrow = bearer(issued)
    assert narrow.get(f"{API}personas/kairo/frame/").status_code == 200
    assert narrow.post(f"{API}sessions/", {}).status_code == 403
    listed = api.get(f"{API}tokens/").json()["results"][0]
    assert listed | {"secret": issued["secret"]} == issued != listed

    assert api.post(f"{API}tokens/{issued['id']}/revoke/").json()["revoked_at"]
    assert narrow.get(f"{API}me/").status_code == 401
    assert [each["id"] for each in api.get(f"{API}tokens/?revoked=true").json()["results"]] == [issued["id"]]
    assert api.post(f"{API}tokens/", {"persona": "nobody"}).json().keys() == {"persona"}
    assert api.post(f"{API}tokens/", {"persona": None}).json()["persona"] is None


def test_a_narrowed_token_cannot_widen_itself_even_if_it_is_the_operators(db):
    owner = ensure_owner()
    narrow = client_of(owner, persona=owner.personas.get())
    for path in ("tokens/", "users/", f"users/{owner.pk}/tokens/", f"users/{owner.pk}/link/"):
        assert narrow.post(API + path, {"username": "eve"}).status_code == 403, path
    assert narrow.get(f"{API}tokens/").status_code == 403


def test_revoking_a_token_ends_those_that_it_issued_to_its_user_but_not_the_one_that_asks(operator, user):
    def issued_by(client, path="tokens/"):
        return client.post(f"{API}{path}", {"name": "next"}).json()

    first = issued_by(operator)
    child, successor = issued_by(bearer(first)), issued_by(bearer(first))
    grandchild, anothers = issued_by(bearer(child)), issued_by(bearer(first), f"users/{user.pk}/tokens/")
    bearer(successor).post(f"{API}tokens/{first['id']}/revoke/")
    tokens = (first, child, grandchild, successor, anothers)
    assert [bearer(token).get(f"{API}me/").status_code for token in tokens] == [401, 401, 401, 200, 200]
