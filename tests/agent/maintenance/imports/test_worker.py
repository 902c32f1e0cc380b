from django.core.files.uploadedfile import SimpleUploadedFile

from agent.maintenance.imports.actions import import_path
from agent.models import Message
from tests.agent.maintenance.imports.exports import as_bytes, chain, chatgpt
from tests.chatting import in_threads
from tests.waiting import wait_for


def test_a_worker_runs_an_upload_while_a_chat_goes_on(chat):
    file = SimpleUploadedFile("conversations.json", as_bytes([chatgpt(chain(300))]))
    queued = chat.api.post(chat.url("~/imports/"), {"file": file}, format="multipart").json()
    assert chat.say("Hello.")["status"] == "accepted"
    wait_for(lambda: chat.get(f"imports/{queued['id']}/")["status"] == "done")
    chat.settle()
    assert (Message.objects.count(), chat.faults()) == (302, [])


def test_two_imports_of_one_file_at_once_add_it_once(chat, file_of):
    path, persona = file_of([chatgpt(chain(300))]), chat.persona
    rows = in_threads(lambda _: import_path(persona, path), range(2))
    assert sum(row.messages for row in rows) == sum(row.duplicates for row in rows) == 300
    assert (Message.objects.count(), chat.faults()) == (300, [])
