import json

import pytest
from django.core.cache import cache

from agent.models import Call, Message
from archive.models import Entry
from frames.models import Delta, Event
from tests.model_server import authors, breaks_off, calls, fails, says
from tests.stored import holders_of

SECRETS = ("marzipanvolk", "tangerinefrok")


@pytest.fixture(params=["persona", "temporary"])
def private(request, chat):
    """A chat, and a session of it that is off the record in one of the two ways."""
    if request.param == "temporary":
        return chat, chat.session(temporary=True)
    hidden = chat.another_persona("private", off_record=True)
    return hidden, hidden.session(title="marzipanvolk")


def test_no_word_of_either_speaker_is_stored_however_a_turn_ends(private, caplog):
    chat, session = private
    noted = calls("working_note", kind="attend", topic="marzipanvolk")
    refused = authors("belief", "marzipanvolk", "tangerinefrok", "never said marzipanvolk")
    first = chat.say(
        "My secret is marzipanvolk!", noted, refused, says("I now believe tangerinefrok."), session=session
    )
    chat.say("marzipanvolk?", breaks_off("tangerinefrok"), session=session)
    chat.say("marzipanvolk...", fails(400, {"error": {"message": "marzipanvolk"}}), session=session)
    chat.say("A marzipanvolk", calls("tangerinefrok"), says("tangerinefrok"), session=session)
    chat.post(f"turns/{first['id']}/regenerate/")
    chat.post(f"turns/{first['id']}/edit/", text="Still marzipanvolk.")
    chat.settle()
    assert [holders_of(secret) for secret in SECRETS] == [[], []]
    assert not any(secret in caplog.text for secret in SECRETS)
    assert all(model.objects.exists() for model in (Message, Event, Delta, Call))
    assert not Entry.objects.exists()
    assert chat.frame()["fields"] == []
    assert chat.faults() == []


def test_the_open_session_has_its_history_until_it_expires(private):
    chat, session = private
    first = chat.say("My secret is marzipanvolk.", says("Mine is tangerinefrok."), session=session)
    assert first["answer"] == "Mine is tangerinefrok."
    assert chat.trace(first)["calls"][0]["request"] is None
    chat.say("Go on.", session=session)
    assert "tangerinefrok" in json.dumps(chat.model.requests[-1])
    cache.clear()
    assert chat.say("And now?", session=session)["status"] == "accepted"
    assert "tangerinefrok" not in json.dumps(chat.model.requests[-1])
    assert chat.api.post(chat.url(f"turns/{first['id']}/regenerate/")).status_code == 409


def test_an_off_record_persona_keeps_what_it_authors_and_not_the_quote(chat):
    hidden = chat.another_persona("private", off_record=True)
    replies = authors("belief", "home", "Porto", "marzipanvolk is in Porto"), says("Yes.")
    hidden.say("My marzipanvolk is in Porto.", *replies)
    hidden.say(
        "A tangerinefrok tree.",
        calls("remember", text="Has a tree", quote="tangerinefrok tree"),
        says("Yes."),
    )
    hidden.settle()
    assert hidden.fields("beliefs")["home"]["value"] == "Porto"
    assert [hit["text"] for hit in hidden.get("~/recall/", q="tree")["results"]] == ["Has a tree"]
    assert [holders_of(secret) for secret in SECRETS] == [[], []]


def test_a_temporary_chat_reads_memory_and_keeps_nothing(chat):
    chat.say("My boiler is a Vitodens 100.")
    chat.settle()
    before = chat.frame()["fields"]
    replies = authors("belief", "home", "marzipanvolk", "marzipanvolk"), says("Yes.")
    chat.say("Which boiler do I have? Call me marzipanvolk.", *replies, session=chat.session(temporary=True))
    assert "Vitodens" in chat.prompt
    chat.settle()
    assert chat.frame()["fields"] == before
    assert holders_of("marzipanvolk") == []
