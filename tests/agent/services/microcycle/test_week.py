"""Beat's real schedule and the real worker, under a moved clock."""

from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from celery.signals import task_prerun
from django.utils import timezone

from agent.models import Artifact, BackgroundFrame, Checkup, Job
from kairo_site.beat_schedule import SCHEDULE
from kairo_site.celery import app
from kairo_site.scheduler import Scheduler
from memory.models import Memory
from tests.agent.services.consolidation.minding import fact, finds, held
from tests.chatting import worker_is_idle
from tests.model_server import calls_many, says
from tests.waiting import wait_for

MONDAY = datetime(2031, 4, 28, 9, tzinfo=UTC)
DAY = timedelta(days=1)


class Life:
    def __init__(self, clock):
        self.clock, self.beat, self.ran = clock, Scheduler(app), Counter()

    def count(self, task, **_):
        self.ran[task.name] += 1

    def wait(self, time):
        """As a laptop does with its lid shut: the clock jumps, and then beat sends what is due."""
        self.clock.shift(time)
        self.ran.clear()
        while self.beat.tick() <= 0:
            pass
        wait_for(
            lambda: (
                worker_is_idle()
                and not Job.objects.filter(ended_at=None, due_at__lte=timezone.now()).exists()
            )
        )


@pytest.fixture
def life(chat, settings):
    settings.KAIRO_REFLECTION = True
    with time_machine.travel(MONDAY) as clock:
        living = Life(clock)
        task_prerun.connect(living.count)
        yield living
        task_prerun.disconnect(living.count)
        living.beat.close()


def test_a_week_of_talk_and_sleep(life, chat, model):
    aim = {"key": "hives", "aim": "Learn how the hives do."}
    adoption = calls_many(("will", {"move": "propose", **aim}), ("will", {"move": "adopt", **aim}))
    model.script_for("Messages:", finds(facts=[fact("I keep bees", "The user keeps bees.")]))
    model.script_for("- Direction", *[finds(entry=f"Thought {number} on hives.") for number in range(4)])
    model.script(*[finds(facts=[], episodes=[], text="A month of bees.", summary="A month of bees.")] * 20)

    chat.say("I keep bees", adoption, says("Good."))
    chat.settle()
    life.wait(timedelta(minutes=10))
    assert (held(chat.persona, "note"), len(held(chat.persona, "journal"))) == ([], 1)

    life.wait(DAY)
    note = Memory.objects.get(kind="note")
    assert (note.text, len(note.derived_from)) == ("The user keeps bees.", 1)

    for day in range(6):
        chat.say(f"Hive {day} is humming.", says("Lovely."))
        chat.settle()
        revision = chat.frame()["revision"]
        for hours in (1, 23):
            life.wait(timedelta(hours=hours))
        assert chat.frame()["revision"] == revision

    assert len(held(chat.persona, "journal")) == 3
    assert held(chat.persona, "summary") == ["A month of bees."]
    assert {job.status for job in Job.objects.all()} == {"done"}
    assert BackgroundFrame.objects.filter(cause="directions", job__isnull=False).exists()
    assert (Artifact.objects.count(), len(chat.rows("~/frame/history/"))) == (7, 7)
    assert (Checkup.objects.count(), chat.faults()) == (2, [])

    life.wait(7 * DAY)
    assert {life.ran[entry["task"]] for entry in SCHEDULE.values()} == {1}
    assert Checkup.objects.count() == 3


def test_a_backlog_is_consolidated_the_same_day(life, chat, model):
    session = chat.session()
    for number in range(30):
        chat.say(f"Parcel {number} came.", session=session)
    chat.settle()
    model.script_for("Messages:", *[finds(facts=[], episodes=[])] * 5)
    for minutes in (1, 1, 40):
        life.wait(timedelta(minutes=minutes))
    job = Job.objects.get(uid=BackgroundFrame.objects.get(cause="backlog").job)
    assert (job.kind, job.status, job.outcome["messages"]) == ("process", "done", 30)
