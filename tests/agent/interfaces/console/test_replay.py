import asyncio
import json

import pytest
from asgiref.sync import async_to_sync
from django.apps import apps

from agent.engine import loop
from agent.interfaces.api import audit
from agent.maintenance.replay import comparison
from agent.maintenance.replay.ablation import Channel, without_channel
from agent.models import Call, Connection
from agent.prompts.storage import load_prompt
from frames.rules import channels
from tests.agent.interfaces.console.history import live, settle
from tests.chatting import client_of
from tests.memory.stack import Stack
from tests.model_server import Pause, authors, says, says_slowly


def every_row():
    models = (model for model in apps.get_models() if hasattr(model, "persona"))
    return {model: repr(list(model._base_manager.order_by("pk").values_list())) for model in models}


def test_a_replay_sends_the_call_with_and_without_a_part_and_changes_nothing(idle_chat, model):
    _, second = live(idle_chat)
    (call,), recorded = idle_chat.trace(second)["calls"], model.requests[-1]
    route, before = f"calls/{call['id']}/replay/", every_row()
    model.script(says("With."), authors("belief", "new", "Invented"), says("With again."), says("Without."))

    answers = idle_chat.post(route, contribution="state", times=2)["answers"]

    assert [(answer["trial"], answer["arm"], answer["text"]) for answer in answers] == [
        (1, "recorded", "With."),
        (1, "without", ""),
        (2, "recorded", "With again."),
        (2, "without", "Without."),
    ]
    assert answers[1]["tool_calls"][0]["name"] == "author_state"
    assert every_row() == before
    state = next(part["text"] for part in call["contributions"] if part["name"] == "state")
    *earlier, latest = recorded["messages"]
    without = recorded | {"messages": [*earlier, latest | {"content": latest["content"].replace(state, "")}]}
    assert model.requests[-4:] == [recorded, without, recorded, without]
    assert recorded != without

    for asked, said in (
        ({}, "either one"),
        ({"contribution": "state", "channel": "projection"}, "either one"),
        ({"contribution": "nothing"}, "It has: contract"),
        ({"channel": "focus_ranking"}, "changed nothing"),
        ({"channel": "projection", "times": 11}, "10"),
    ):
        refused = idle_chat.api.post(idle_chat.url(route), asked)
        assert (refused.status_code, said in refused.text) == (400, True), asked
    asked = {"contribution": "history"}
    assert idle_chat.another_user().api.post(idle_chat.url(route), asked).status_code == 404
    assert client_of(idle_chat.user, write=False).post(idle_chat.url(route), asked).status_code == 403

    settings = idle_chat.persona.settings
    settings.connection = Connection.objects.create(name="new", url=model.url, model="newer", tools=False)
    settings.save()
    assert {answer["model"] for answer in idle_chat.post(route, **asked)["answers"]} == {"newer"}
    assert [len(model.requests[-1]["messages"]), "tools" in model.requests[-1]] == [2, False]

    temporary = idle_chat.say("Hello", session=idle_chat.session(temporary=True))
    unrecorded = idle_chat.url(f"calls/{idle_chat.trace(temporary)['calls'][0]['id']}/replay/")
    assert "off the record" in idle_chat.api.post(unrecorded, asked).text


def test_removing_a_channel_gives_the_request_of_an_engine_that_lacks_it(idle_chat, model, monkeypatch):
    for key, goal in (("roof", "Mend the roof"), ("tax", "File the taxes")):
        idle_chat.post("~/frame/corrections/", dimension="goals", key=key, value=goal, reason="Mine")
    Stack(idle_chat.persona).fill(
        "playbook", ["Patch the slate roof with lead", "Brush moss off the slate roof"]
    )
    idle_chat.say("The slate roof leaks")
    settle()
    # Each channel is made to move something, whatever the frame holds.
    for name in ("rank_memories", "order_tools", "rank_focus"):
        monkeypatch.setattr(channels, name, lambda view, given, *_: list(reversed(given)))
    monkeypatch.setattr(channels, "temperature", lambda view: 0.7)
    composed, request_for = [], loop.request_for
    monkeypatch.setattr(loop, "request_for", lambda *given: composed.append(given) or request_for(*given))
    idle_chat.say("What about the slate roof?")
    call = Call.objects.latest("pk")

    for channel, name, lacking in (
        (Channel.MEMORY_RANKING, "rank_memories", lambda view, given, *_: list(given)),
        (Channel.TOOL_ORDER, "order_tools", lambda view, given, *_: list(given)),
        (Channel.FOCUS_RANKING, "rank_focus", lambda view, given, *_: list(given)),
        (Channel.TEMPERATURE, "temperature", lambda view: channels.BASE_TEMPERATURE),
    ):
        with monkeypatch.context() as patch:
            patch.setattr(channels, name, lacking)
            expected = request_for(*composed[0]).body()
        assert without_channel(call, load_prompt(call), channel).body() == expected != model.requests[-1]


@pytest.mark.parametrize("leaves", [False, True])
def test_a_slow_replay_keeps_its_stream_alive_and_stops_when_the_client_leaves(
    idle_chat, model, monkeypatch, leaves
):
    idle_chat.say("Hello")
    monkeypatch.setattr("agent.interfaces.api.event_stream.KEEP_ALIVE_SECONDS", 0.01)
    pause = Pause()
    model.script(says_slowly("Slow", pause, "ly."), says("Quickly."))
    events = audit._events(comparison.prepare(Call.objects.get(), contribution="time"))

    async def listen():
        assert await anext(events) == ": waiting\n\n"
        await asyncio.to_thread(pause.wait_reached)
        if leaves:
            return await events.aclose()
        pause.release()
        return [json.loads(event.split("data: ")[1]) async for event in events if event[0] != ":"]

    heard = async_to_sync(listen)()
    if leaves:
        pause.wait_hung_up()
    else:
        assert [event.get("text") for event in heard] == ["Slowly.", "Quickly.", None]
