import json

from django.utils import timezone

from agent.models import Delivery
from agent.outbox import draining
from archive.models import Entry
from archive.transcripts import path_of
from memory.models import Memory
from tests.chatting import in_threads
from tests.model_server import says


def lines_of(chat, turn):
    return [json.loads(line) for line in path_of(chat.persona, turn["session"]).read_text().splitlines()]


def make_due():
    Delivery.objects.update(due_at=timezone.now())


def test_a_turn_reaches_the_archive_its_file_and_memory(idle_chat):
    turn = idle_chat.say("Line one\u2028line two 东京", says("Noted."))
    assert idle_chat.get("status/")["backlog"] == Delivery.objects.count() > 0
    draining.drain()
    assert idle_chat.get("status/")["backlog"] == 0
    assert [
        (line["speaker"], line["agent_id"], line["source_model"], line["text"])
        for line in lines_of(idle_chat, turn)
    ] == [
        ("user", "kairo", None, "Line one\u2028line two 东京"),
        ("assistant", "kairo", "scripted", "Noted."),
    ]
    assert Memory.objects.filter(kind="raw").count() == 2


def test_delivering_twice_and_at_once_stores_once(idle_chat):
    turn = idle_chat.say("I keep bees.")
    deliveries = list(Delivery.objects.select_related("persona"))
    in_threads(draining.deliver, deliveries * 4, threads=4)
    assert (Entry.objects.count(), Memory.objects.filter(kind="raw").count()) == (2, 2)
    assert len(lines_of(idle_chat, turn)) == 2


def test_an_unwritable_archive_stops_nothing_else_and_catches_up(idle_chat, settings, tmp_path):
    settings.KAIRO_ARCHIVE_DIR = blocked = tmp_path / "archive"
    blocked.write_text("a file where the folder should be")
    turn = idle_chat.say("I keep bees.")
    draining.drain()
    waiting = draining.pending().get()
    assert (waiting.destination, waiting.attempts) == ("archive", 1)
    assert waiting.error.startswith("NotADirectoryError")
    assert draining.drain() == 0
    blocked.unlink()
    make_due()
    draining.drain()
    assert len(lines_of(idle_chat, turn)) == 2


def test_a_torn_last_line_is_written_over(idle_chat):
    session = idle_chat.session()
    idle_chat.say("One.", session=session)
    draining.drain()
    with path_of(idle_chat.persona, session).open("a") as file:
        file.write('{"ts": "20')
    turn = idle_chat.say("Two.", session=session)
    draining.drain()
    assert [line["text"] for line in lines_of(idle_chat, turn)] == ["One.", "Noted.", "Two.", "Noted."]


def test_a_replaced_answer_is_kept_and_no_longer_recalled_whatever_the_order(idle_chat):
    turn = idle_chat.say("Name my boat.", says("Call her Marigold."))
    idle_chat.model.script(says("Call her Petrel."))
    idle_chat.post(f"turns/{turn['id']}/regenerate/")
    for delivery in Delivery.objects.order_by("-pk"):
        draining.deliver(delivery)
    assert {line["text"]: line["atom_type"] for line in lines_of(idle_chat, turn)} == {
        "Name my boat.": "message",
        "Call her Marigold.": "replaced",
        "Call her Petrel.": "message",
    }
    recalled = [hit["text"] for hit in idle_chat.get("~/recall/", q="call her Marigold or Petrel")["results"]]
    assert "Call her Petrel." in recalled
    assert "Call her Marigold." not in recalled
    assert idle_chat.faults() == []
