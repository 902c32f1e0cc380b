from datetime import timedelta

import pytest
import time_machine
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from agent.services.accounts.links import sign_in_link
from agent.services.accounts.tokens import find_token, issue_token
from tests.agent.interfaces.accounts.conftest import PASSWORD

SIGN_IN = "/accounts/sign-in/"
NEW_PASSWORD = {"new_password1": "seven blue boilers", "new_password2": "seven blue boilers"}


def who(client):
    return client.get("/api/v1/me/").json().get("username")


def sign_in(client, name="ada", password=PASSWORD, page=SIGN_IN, address="127.0.0.1"):
    return client.post(page, {"username": name, "password": password}, REMOTE_ADDR=address)


def follow(link):
    browser = Client()
    browser.post(link)
    return who(browser)


def test_a_user_signs_in_and_out(client, ada):
    assert sign_in(client, page=f"{SIGN_IN}?next=https://example.org/").url == "/"
    assert who(client) == "ada"
    client.post("/accounts/sign-out/")
    assert who(client) is None


@pytest.mark.parametrize("page", [SIGN_IN, "/admin/login/"])
def test_ten_failures_stop_even_the_right_password_from_any_address(client, ada, page):
    for number in range(10):
        assert sign_in(client, password="wrong", page=page, address=f"127.0.0.{number}").status_code == 200
    refused = sign_in(client, page=page)
    assert refused.status_code == 429
    assert "10 failed sign-ins a minute" in refused.text
    assert who(client) is None


def test_one_address_cannot_try_a_password_on_many_names(client, ada):
    for number in range(10):
        sign_in(client, name=f"guess{number}")
    assert sign_in(client).status_code == 429
    assert sign_in(client, address="127.0.0.2").status_code == 302


def test_successful_sign_ins_are_not_counted(ada):
    assert {sign_in(Client()).status_code for _ in range(12)} == {302}


def test_a_link_works_once(owner):
    link = sign_in_link(owner)
    assert [follow(link), follow(link)] == ["owner", None]


def test_a_preview_spends_no_link_and_one_to_this_machine_signs_in_at_once(client, owner, settings):
    settings.ALLOWED_HOSTS = ["testserver", "127.0.0.1"]
    link = sign_in_link(owner)
    assert ('<form method="post">' in client.get(link).text, who(client)) == (True, None)
    assert client.get(link, HTTP_HOST="127.0.0.1:8470").url == "/"
    assert who(client) == "owner"


def test_a_link_expires_after_a_day(owner):
    link = sign_in_link(owner)
    with time_machine.travel(timezone.now() + timedelta(hours=25)):
        assert follow(link) is None


@pytest.mark.parametrize("secret", ["", "AAAA", "é\x00", "_" * 24])
def test_a_mangled_link_says_how_to_get_another(client, owner, secret):
    response = client.get("/accounts/link/", {"sesame": secret})
    assert response.status_code == 403
    assert "kairo link" in response.text


def test_the_owner_sets_a_first_password_and_stays_signed_in(client, owner):
    client.force_login(owner)
    assert "is saved" in client.post("/accounts/password/", NEW_PASSWORD, follow=True).text
    assert sign_in(Client(), "owner", "seven blue boilers").status_code == 302


def test_changing_a_password_takes_the_old_one_and_limits_guesses(client, ada):
    client.force_login(ada)
    for old in ["wrong"] * 10 + [PASSWORD]:
        response = client.post("/accounts/password/", {"old_password": old, **NEW_PASSWORD})
    assert "10 failed sign-ins" in response.text
    assert User.objects.get(pk=ada.pk).check_password(PASSWORD)


def test_the_owner_adds_a_user_and_gets_their_link(client, owner):
    client.force_login(owner)
    assert follow(client.post("/accounts/users/", {"username": "bob"}).context["link"]) == "bob"
    assert "already a user" in client.post("/accounts/users/", {"username": "bob"}).text


def test_nobody_else_adds_users(client, ada):
    assert client.post("/accounts/users/", {"username": "bob"}).status_code == 302
    client.force_login(ada)
    assert client.post("/accounts/users/", {"username": "bob"}).status_code == 403
    assert not User.objects.filter(username="bob").exists()


def test_a_user_added_in_the_admin_gets_a_persona(client, owner):
    client.force_login(owner)
    client.post("/admin/auth/user/add/", {"username": "bob", "password1": PASSWORD, "password2": PASSWORD})
    assert User.objects.get(username="bob").personas.get().slug == "kairo"


def test_staff_see_and_revoke_only_their_own_tokens(client, ada, owner):
    own, others = issue_token(ada), issue_token(owner)
    keys = [find_token(own).pk, find_token(others).pk]
    User.objects.filter(pk=ada.pk).update(is_staff=True)
    client.force_login(ada)
    listed = client.get("/admin/agent/token/").text
    assert own[:14] in listed
    assert others[:14] not in listed
    assert own[:14] in client.get(f"/admin/agent/token/{keys[0]}/change/").text
    client.post("/admin/agent/token/", {"action": "revoke", "_selected_action": keys})
    assert find_token(own) is None
    assert find_token(others)
