"""Ways to tell Kairo a fact, and to see what its model is then given."""

from agent.services.deliveries.worker import drain
from tests.model_server import authors, calls, says


def settle():
    while drain():
        pass


def told(chat, text, *replies, session=None):
    turn = chat.say(text, *replies, session=session)
    settle()
    return turn


def remembered(chat, text, answer="Noted.", session=None, **more):
    """The id of the note."""
    told(chat, text, calls("remember", text=text, quote=text, **more), says(answer), session=session)
    return next(note["id"] for note in chat.rows("~/memories/", kind="note") if note["text"] == text)


def believed(chat, key, value, text, session=None):
    return told(chat, text, authors("belief", key, value, text), says("Noted."), session=session)


def words_of(request):
    return "\n".join(message["content"] for message in request["messages"])


def asked(chat, question, *replies, session=None):
    """The whole of the last prompt, by default in a chat that keeps nothing."""
    turn = chat.say(question, *replies, session=session or chat.session(temporary=True))
    assert turn["status"] == "accepted", turn["error"]
    return words_of(chat.model.requests[-1])


def bare_lines(prompt, old, new):
    return [line for line in prompt.splitlines() if old in line and new not in line]


def beliefs(chat):
    return {key: field["value"] for key, field in chat.fields("beliefs").items()}


def current(chat, kind):
    return sorted(memory["text"] for memory in chat.rows("~/memories/", kind=kind, current="true"))
