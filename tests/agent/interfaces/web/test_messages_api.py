from archive.models import Entry
from tests.agent.interfaces.web.sessions import long_session
from tests.chatting import client_of
from tests.model_server import Pause, says, says_slowly


def texts(chat, session):
    return [message["text"] for message in chat.rows(f"sessions/{session}/messages/")]


def test_the_active_branch_comes_newest_first_across_pages(chat):
    session, _ = long_session(chat.persona, 205)
    assert texts(chat, session.uid) == [f"said {number}" for number in reversed(range(205))]


def test_activating_moves_to_the_newest_leaf_tells_the_archive(chat):
    first = chat.say("Question", says("First."), says("Second."))
    session = first["session"]
    chat.say("More", session=session)
    second = chat.post(f"turns/{first['id']}/regenerate/")
    assert chat.rows(f"sessions/{session}/messages/")[0]["siblings"] == [
        first["answer_id"],
        second["answer_id"],
    ]
    assert chat.post(f"messages/{first['answer_id']}/activate/")["text"] == "Noted."
    assert texts(chat, session) == ["Noted.", "More", "First.", "Question"]
    chat.settle()
    assert [entry.text.body for entry in Entry.objects.filter(replacement__isnull=False)] == ["Second."]
    assert chat.faults() == []


def test_no_branch_is_activated_while_a_turn_runs(chat):
    first = chat.say("Question")
    running = chat.start("More", says_slowly("One", pause := Pause()), session=first["session"])
    pause.wait_reached()
    assert chat.api.post(chat.url(f"messages/{first['answer_id']}/activate/")).status_code == 409
    pause.release()
    assert running.result()["status"] == "accepted"


def test_only_the_owner_reads_and_only_a_writer_activates(chat):
    turn = chat.say("Private")
    listing = chat.url(f"sessions/{turn['session']}/messages/")
    activate = chat.url(f"messages/{turn['answer_id']}/activate/")
    other = chat.another_user().api
    assert (other.get(listing).status_code, other.post(activate).status_code) == (404, 404)
    assert client_of(chat.user, write=False).post(activate).status_code == 403
    assert chat.api.get(listing, {"cursor": "nonsense"}).status_code == 400
