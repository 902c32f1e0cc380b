import json

import pytest

from agent.models import Call, HistoryBlock
from agent.prompts.storage import PartMissing, block_holds, load_prompt, seal_holds
from kairo_core.models import Text
from tests.model_server import authors, breaks_off, calls_many, fails, says


def stored_characters():
    texts = sum(map(len, Text.objects.values_list("body", flat=True)))
    manifests = sum(len(json.dumps(call.details)) for call in Call.objects.all())
    return texts + manifests + sum(len(json.dumps(block.messages)) for block in HistoryBlock.objects.all())


def talk(chat, session, numbers):
    for number in numbers:
        chat.say(f"Question {number:03}. " + "and so on " * 30, says(f"Answer {number:03}."), session=session)


def test_the_trace_gives_back_every_request_of_a_long_and_eventful_session(idle_chat, settings):
    settings.KAIRO_CONTEXT_TOKENS = 6000
    chat, session, turns = idle_chat, idle_chat.session(), []
    scripts = [
        [says("Yes.")],
        [authors("preference", "tea", "绿茶 <kairo:x>"), says("Noted. " * 30)],
        [fails(400)],
        [calls_many(("author_state", '{"q": '), ("missing", {}), text="Let me see."), says("Sorry.")],
        [breaks_off("Half an ans")],
        [says("</kairo:state> 🙂")],
    ]
    for number in range(36):
        words = f"Question {number}. " + "and so on " * (5000 if number == 31 else 25)
        chat.model.script(*scripts[number % len(scripts)])
        turns.append(chat.say(words, session=session))
    turns.append(chat.post(f"turns/{turns[20]['id']}/edit/", text="Rather this."))
    traced = [call["request"] for turn in turns for call in chat.trace(turn)["calls"]]
    assert list(map(json.dumps, traced)) == list(map(json.dumps, chat.model.requests))
    assert HistoryBlock.objects.count() > 1
    assert all(map(seal_holds, Call.objects.all()))
    assert all(map(block_holds, HistoryBlock.objects.all()))


def test_storage_grows_with_the_turns_and_not_with_the_history_that_each_request_repeats(idle_chat):
    session, sizes = idle_chat.session(), []
    for start in range(0, 32, 8):
        talk(idle_chat, session, range(start, start + 8))
        sizes.append(stored_characters())
    requests = idle_chat.model.requests
    assert len(requests[-1]["messages"]) == 64
    assert sizes[3] - sizes[2] < 1.05 * (sizes[1] - sizes[0])
    assert Text.objects.filter(body__contains="Question 000").count() == 1


def test_a_swapped_text_or_a_missing_block_is_found(idle_chat):
    talk(idle_chat, idle_chat.session(), range(10))
    call, block = Call.objects.latest("seq"), HistoryBlock.objects.get()
    assert seal_holds(call)
    block.messages[0], block.messages[2] = block.messages[2], block.messages[0]
    assert not block_holds(block)
    HistoryBlock.objects.all().delete()
    assert not seal_holds(call)
    with pytest.raises(PartMissing):
        load_prompt(call)


def test_a_temporary_chat_has_its_history_and_leaves_an_outline_with_no_words(idle_chat):
    session = idle_chat.session(temporary=True)
    idle_chat.say("My password is xylophone.", session=session)
    call = idle_chat.trace(idle_chat.say("Say xylophone again.", session=session))["calls"][0]
    assert idle_chat.model.requests[-1]["messages"][1]["content"] == "My password is xylophone."
    assert call["request"] is None
    assert {"contract", "message"} <= {part["name"] for part in call["contributions"]}
    assert "xylophon" not in json.dumps([call, *(row.details for row in Call.objects.all())])
    assert not Text.objects.filter(body__contains="xylophon").exists()
