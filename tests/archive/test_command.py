import json
from datetime import UTC, datetime
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from agent.models.accounts import Account
from agent.services.accounts.users import add_user
from tests.archive.keeping import archived

NOISY = "Straße \x1b]0;title\x07\x9b2J 100%\nsecond line"


def run(*arguments):
    call_command("sessions", *arguments, stdout=(out := StringIO()))
    return out.getvalue()


@pytest.fixture
def session(user, persona):
    Account.objects.update_or_create(user=user, defaults={"time_zone": "Asia/Tokyo"})
    return str(archived(persona, NOISY, "Noted.", at=datetime(2024, 3, 1, 23, 55, tzinfo=UTC))[0].session)


def test_sessions_are_listed_replayed_and_searched_in_the_users_zone(session):
    assert run("list").split() == [session, "2024-03-02", "08:55", "2"]
    assert run("replay", session[:8]) == (
        "2024-03-02 08:55  user\n  Straße ]0;title2J 100%\n  second line\n\n"
        "2024-03-02 08:55  assistant\n  Noted.\n\n"
    )
    assert (
        run("grep", "100%") == f"{session[:8]}  2024-03-02 08:55  user: Straße ]0;title2J 100% second line\n"
    )


def test_json_keeps_control_characters_as_escapes(session):
    printed = run("grep", "STRASSE", "--json")
    assert printed.rstrip("\n").isprintable()
    assert (json.loads(printed)["text"], json.loads(printed)["ts"]) == (NOISY, "2024-03-02T08:55:00+09:00")


def test_options_stand_on_either_side_of_the_action(session):
    add_user("sam")
    assert run("--user", "robin", "--json", "list") == run("list", "--json", "--user", "robin") != ""
    with pytest.raises(CommandError, match="no session"):
        run("replay", session, "--user", "sam")


def test_a_search_that_finds_nothing_fails(session):
    with pytest.raises(CommandError, match="No message contains"):
        run("grep", "zeppelin")
