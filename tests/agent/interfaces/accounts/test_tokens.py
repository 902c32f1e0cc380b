import pytest
from django.test import Client

from agent.models.accounts import Token
from agent.services.accounts.tokens import find_token, issue_token, revoke_tokens
from kairo_core.access import Grant
from kairo_core.dates.zones import zone_of
from kairo_core.errors import Refused

ME = "/api/v1/me/"


def bearer(secret):
    return Client(headers={"Authorization": f"Bearer {secret}"})


def patch(client, **changes):
    return client.patch(ME, changes, content_type="application/json")


def test_a_token_is_found_in_one_query_and_its_secret_is_not_kept(ada, django_assert_num_queries):
    persona = ada.personas.get()
    secret = issue_token(ada, persona=persona, write=False, entity="calendar")
    with django_assert_num_queries(1):
        token = find_token(secret)
        assert (token.user, token.grant) == (ada, Grant(persona.pk, write=False, entity="calendar"))
    assert secret[14:] not in str(Token.objects.values().get())


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer kairo_0", "Bearer é\x00", "Basic YTpi"])
def test_missing_or_wrong_credentials_give_401(client, header):
    response = client.get(ME, headers={"Authorization": header})
    assert (response.status_code, response["WWW-Authenticate"]) == (401, "Bearer")


def test_a_revoked_token_stops_working(ada):
    client = bearer(issue_token(ada))
    assert client.get(ME).json() == {"id": ada.pk, "username": "ada", "time_zone": "UTC", "operator": False}
    revoke_tokens(ada.tokens.all())
    assert client.get(ME).status_code == 401


def test_the_token_of_a_user_who_is_switched_off_stops_working(ada):
    client = bearer(issue_token(ada))
    ada.is_active = False
    ada.save()
    assert client.get(ME).status_code == 401


def test_a_token_cannot_name_another_users_persona(ada, owner):
    with pytest.raises(Refused, match="does not belong"):
        issue_token(ada, persona=owner.personas.get())


def test_a_limited_token_cannot_change_the_account(ada):
    for secret in (issue_token(ada, write=False), issue_token(ada, persona=ada.personas.get())):
        assert patch(bearer(secret), time_zone="Asia/Tokyo").status_code == 403


def test_a_user_changes_their_name_and_time_zone(ada):
    changes = {"username": "ada.l", "time_zone": "Europe/Lisbon"}
    assert patch(bearer(issue_token(ada)), **changes).json().items() >= changes.items()
    ada.refresh_from_db()
    assert (ada.username, zone_of(ada).key) == ("ada.l", "Europe/Lisbon")


@pytest.mark.parametrize(
    "change",
    [{"time_zone": "Mars/Olympus"}, {"time_zone": "../UTC"}, {"username": "owner"}, {"username": "ａ"}],
)
def test_a_bad_change_names_its_field(ada, owner, change):
    response = patch(bearer(issue_token(ada)), **change)
    assert (response.status_code, response.json().keys()) == (400, change.keys())


def test_a_browser_session_reads_freely_but_writes_only_with_its_csrf_token(ada):
    browser = Client(enforce_csrf_checks=True)
    browser.force_login(ada)
    assert browser.get(ME).status_code == 200
    assert patch(browser, time_zone="Asia/Tokyo").status_code == 403
