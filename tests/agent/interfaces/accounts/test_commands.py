from io import StringIO

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command

from agent.services.accounts.tokens import find_token
from agent.services.accounts.users import add_user, ensure_owner
from tests.agent.interfaces.accounts.conftest import PASSWORD


def last_line(*arguments):
    out = StringIO()
    call_command(*arguments, stdout=out)
    return out.getvalue().splitlines()[-1]


def test_create_makes_an_ordinary_user_with_a_persona_once():
    first, second = (find_token(last_line("token", "bob", "--create")) for _ in range(2))
    assert first.user == second.user
    assert not first.user.is_staff
    assert not first.user.has_usable_password()
    assert first.user.personas.get().slug == "kairo"


def test_a_token_is_narrowed_listed_and_revoked(ada):
    secret = last_line("token", "ada", "--persona", "kairo", "--read-only", "--label", "backup")
    prefix, _, *rest = last_line("token", "ada", "--list").split()
    assert rest == ["read-only", "kairo", "backup"]
    last_line("token", "ada", "--revoke", prefix)
    assert find_token(secret) is None


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["token", "bob"], "no user 'bob'"),
        (["token", "bob", "--create", "--persona", "other"], "no persona 'other'"),
        (["token", "--create"], "needs the user's NAME"),
        (["token", "ada", "--persona", ""], "--persona: must not be empty"),
        (["token", "ada", "--entity", ""], "--entity: must not be empty"),
        (["token", "ada", "--read"], "unrecognized arguments"),
        (["erase", "--text", "x", "--yes", "--persona", ""], "--persona: must not be empty"),
        (["erase", "--whole-user", "--yes", "--user", "ada", "--persona", "kairo"], "all of their personas"),
        (["chat", "Hi", "--session", "1", "--temporary"], "not allowed with"),
        (["sessions", "list", "--user", "\udcff"], "no user"),
        (["token", "ada", "--label", "x" * 101], "at most 100"),
        (["token", "ada", "--revoke", "kairo_"], "no live token"),
        (["link", "\udcff"], "no user"),
        (["add_user", "ada"], "already a user"),
        (["add_user", "two words"], "letters, digits"),
        (["add_user", ""], "1 to 150"),
    ],
)
def test_a_refusal_names_its_cause_and_stores_nothing(ada, arguments, cause):
    with pytest.raises(CommandError, match=cause):
        last_line(*arguments)
    assert list(User.objects.all()) == [ada]
    assert not ada.tokens.exists()


@pytest.mark.parametrize(("arguments", "name"), [(["link"], "owner"), (["add_user", "bob"], "bob")])
def test_a_printed_link_signs_its_user_in(client, arguments, name):
    client.post(last_line(*arguments))
    assert client.get("/api/v1/me/").json()["username"] == name


def test_a_token_with_no_name_is_the_owners():
    assert find_token(last_line("token")).user.is_superuser


def test_an_ordinary_user_called_owner_is_not_made_the_owner():
    ordinary = add_user("owner")
    assert ensure_owner() == ensure_owner() != ordinary


def test_a_piped_password_is_set_unless_it_is_weak(owner, monkeypatch):
    monkeypatch.setattr("sys.stdin", StringIO(f"{PASSWORD}\nshort\n"))
    last_line("password")
    with pytest.raises(CommandError, match="too short"):
        last_line("password")
    assert User.objects.get().check_password(PASSWORD)
