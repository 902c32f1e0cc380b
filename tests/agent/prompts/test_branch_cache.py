from django.utils import timezone

from agent.models import Message
from kairo_core.ledger.book import ledger
from kairo_core.models import Head
from tests.model_server import says


def history(chat):
    return [message["content"] for message in chat.model.requests[-1]["messages"][1:-1]]


def test_history_follows_the_branch_and_not_what_was_last_read(idle_chat):
    session = idle_chat.session()
    turns = [idle_chat.say(f"Q{n}", says(f"A{n}"), session=session) for n in range(4)]
    idle_chat.model.script(says("B1"))
    idle_chat.post(f"turns/{turns[1]['id']}/edit/", text="R1")
    assert history(idle_chat) == ["Q0", "A0"]
    idle_chat.say("R2", says("B2"), session=session)
    assert history(idle_chat) == ["Q0", "A0", "R1", "B1"]
    idle_chat.post(f"turns/{turns[3]['id']}/regenerate/")
    assert history(idle_chat) == ["Q0", "A0", "Q1", "A1", "Q2", "A2"]


def test_history_is_read_anew_after_an_erasure_in_another_process(idle_chat):
    session = idle_chat.session()
    for text in ("My pin is 4821.", "Hello."):
        idle_chat.say(text, says("Fine."), session=session)
    with ledger(idle_chat.persona) as book:
        book.rewrite({Message.objects.get(text__body="My pin is 4821.").text: "My pin is [erased]."})
    Head.objects.update(fence=timezone.now())
    idle_chat.say("Again.", session=session)
    assert history(idle_chat) == ["My pin is [erased].", "Fine.", "Hello.", "Fine."]
