from datetime import timedelta

import pytest
import time_machine
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from agent.models import BackgroundFrame, Clock, Integrator
from agent.services.microcycle import ticks
from agent.services.microcycle.ticks import last_tick, tick
from agent.services.personas import create_persona
from frames.models import Event
from kairo_core.models import Head, Persona
from tests.model_server import authors, says

HOUR = timedelta(hours=1)


@pytest.fixture
def clock():
    with time_machine.travel(timezone.now()) as traveller:
        yield traveller


def frames(chat):
    return [frame["cause"] for frame in chat.rows("~/background-frames/")]


def test_a_lively_talk_completes_a_background_frame_and_commits_nothing(idle_chat, clock):
    chat, session = idle_chat, idle_chat.session()
    for number in range(4):
        chat.say(f"Parcel {number} came.", session=session)
    tick()
    assert (frames(chat), chat.get("~/microcycle/")["activations"]["turns"]) == ([], 0.6)

    for number in range(3):
        chat.say(f"Letter {number} came.", session=session)
    before, requests = chat.frame(), len(chat.model.requests)
    clock.shift(ticks.NEWS_EVERY)
    tick()
    (frame,) = chat.rows("~/background-frames/")
    assert (frame["cause"], frame["inputs"]["turns"], frame["revision"]) == ("turns", 3, before["revision"])
    assert Event.objects.get(seq=frame["event"]).kind == "conscious.frame.completed"
    assert (chat.frame(), len(chat.model.requests), chat.faults()) == (before, requests, [])
    assert chat.get("~/microcycle/")["activations"]["turns"] == 0


@pytest.mark.parametrize(
    ("cause", "memory"),
    [
        ("goals", {"kind": "goal"}),
        ("arousal", {"kind": "episode", "details": {"arousal": 0.9}}),
        (None, {"kind": "episode", "details": {"arousal": 0.2}}),
        (None, {"kind": "goal", "details": {"status": "completed"}}),
    ],
)
def test_what_stands_in_memory_comes_up_once_after_a_long_sleep(api, persona, clock, cause, memory):
    for text in ("The roof", "The gate"):
        assert api.post("/api/v1/personas/kairo/memories/", {"text": text, **memory}).status_code == 201
    tick()
    assert not BackgroundFrame.objects.exists()
    clock.shift(48 * HOUR)
    for _ in range(3):
        tick()
    assert [frame.cause for frame in BackgroundFrame.objects.all()] == ([cause] if cause else [])


def test_doubts_in_the_frame_feed_it(idle_chat, clock):
    for key in ("roof", "gate"):
        idle_chat.say(f"About the {key}.", authors("uncertainty", key, "Who mends it?"), says("Hm."))
    tick()
    clock.shift(6 * HOUR)
    tick()
    assert frames(idle_chat) == ["uncertainties"]


def test_an_idle_tick_makes_two_queries_with_one_persona_or_a_thousand(user, persona):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            tick()
        return len(captured)

    tick()
    with_one = queries()
    others = Persona.objects.bulk_create(Persona(owner=user, slug=f"p{n}", name="P") for n in range(999))
    Head.objects.bulk_create(Head(persona=other) for other in others)
    tick()
    assert Integrator.objects.count() == 1 + ticks.MOST_STEPS
    Integrator.objects.bulk_create((Integrator(persona=other) for other in others), ignore_conflicts=True)
    assert with_one == queries() == 2


def test_a_tick_leaves_the_work_to_one_that_holds_the_lease(user, persona, clock):
    tick()
    create_persona(user, "other", "Other")
    Clock.objects.update(lease_until=timezone.now() + ticks.LEASE)
    tick()
    assert Integrator.objects.count() == 1
    clock.shift(ticks.LEASE)
    tick()
    assert Integrator.objects.count() == 2
    assert timezone.now() - last_tick() < ticks.LEASE


def test_one_personas_fault_holds_up_no_other(user, persona, clock):
    Integrator.objects.create(persona=persona, activations={"unknown": {}}, due_at=timezone.now())
    other = create_persona(user, "other", "Other")
    tick()
    assert Integrator.objects.get(persona=other).activations
    assert Integrator.objects.get(persona=persona).due_at > timezone.now()
