from datetime import UTC, datetime, timedelta

import time_machine

from agent.models import Job
from kairo_core.process.workers import wake
from kairo_site.beat_schedule import SCHEDULE
from tests.agent.services.consolidation.minding import fact, finds, held
from tests.model_server import Pause, withholds
from tests.waiting import wait_for


def test_the_worker_consolidates_the_next_day_and_a_waiting_user_comes_first(reflecting, chat):
    pause, found = Pause(), finds(facts=[fact("I keep bees", "The user keeps bees.")])
    reflecting.script_for("Messages:", withholds(pause, found), found)
    with time_machine.travel(datetime(2031, 3, 4, 12, tzinfo=UTC)) as clock:
        chat.say("I keep bees")
        chat.settle()
        clock.shift(timedelta(days=7))
        wake(SCHEDULE["Daily consolidation and summaries"]["task"])
        pause.wait_reached()

        answering = Pause()
        turn = chat.start("Good morning", withholds(answering, finds()))
        pause.wait_hung_up()
        answering.release()
        assert turn.result()["status"] == "accepted"
        chat.settle()

        clock.shift(timedelta(minutes=6))
        wake("agent.tasks.sweep")
        job = wait_for(lambda: Job.objects.filter(kind="process", status="done").first())
    assert (job.outcome, job.calls.count()) == ({"messages": 2, "notes": 1}, 2)
    assert held(chat.persona, "note") == ["The user keeps bees."]
