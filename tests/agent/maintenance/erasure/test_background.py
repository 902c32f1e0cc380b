import pytest

from agent.engine import client_tools
from agent.llm.replies import ToolCall
from agent.models import Job, Turn
from agent.services.jobs.work import Work
from kairo_core.errors import Conflict
from tests.agent.maintenance.erasure.looking import traces_of
from tests.model_server import says


def test_work_between_turns_keeps_nothing_of_an_erased_message(idle_chat, talk):
    chat = idle_chat
    turn = talk("We adopt a quokka in June.")
    work = Work(Job.objects.create(persona=chat.persona, kind="process", key="1"))

    def read(data, reply):
        chat.model.script(says(f'{{"fact": "{reply}"}}'))
        work.ask_for_json({}, "List the facts.", data, most_tokens=50)

    read("1. user: We adopt a quokka in June.", "Will own a marsupial")
    read("1. user: The cat is called Biscuit.", "Owns a feline")
    client_tools.hand_back(Turn.objects.get(), [ToolCall("1", "calendar", '{"what": "quokka"}')])

    chat.post("~/erase/", message=turn["message_id"])
    with pytest.raises(Conflict, match="being erased"):
        read("1. user: We adopt a quokka in June.", "It was read before the erasure")

    assert traces_of(chat.persona, "quokka") == traces_of(chat.persona, "marsupial") == []
    assert client_tools.handed_back(Turn.objects.get()) == []
    assert traces_of(chat.persona, "feline")
    assert chat.faults() == []
