import queue
import threading

import pytest
from django_celery_beat.models import IntervalSchedule, PeriodicTask

from kairo_site.beat_schedule import SCHEDULE
from kairo_site.celery import app
from kairo_site.scheduler import BUILT_IN
from kairo_site.worker import run_beat, run_worker
from tests.waiting import PATIENCE

pytestmark = pytest.mark.django_db(transaction=True)
heard = queue.Queue()
release = threading.Event()


@app.task(name="tests.report")
def report():
    heard.put(threading.current_thread())


@app.task(name="tests.linger")
def linger():
    heard.put("began")
    release.wait(PATIENCE)
    heard.put("ended")


@pytest.fixture(autouse=True)
def _no_earlier_tasks():
    app.control.purge()
    heard.queue.clear()


def test_a_worker_runs_tasks_in_another_thread_and_can_start_again():
    for _ in range(2):
        with run_worker():
            report.delay()
            assert heard.get(timeout=PATIENCE) is not threading.current_thread()


def test_stopping_waits_for_a_task_that_has_begun():
    with run_worker():
        linger.delay()
        assert heard.get(timeout=PATIENCE) == "began"
        threading.Timer(0.3, release.set).start()
    assert heard.get_nowait() == "ended"


def test_beat_sends_what_the_database_schedules():
    often = IntervalSchedule.objects.create(every=100_000, period=IntervalSchedule.MICROSECONDS)
    PeriodicTask.objects.create(name="often", task="tests.report", interval=often)
    with run_worker(), run_beat():
        assert heard.get(timeout=PATIENCE)


def test_beat_installs_the_schedule_drops_old_entries_and_keeps_a_pause():
    daily = IntervalSchedule.objects.create(every=1, period=IntervalSchedule.DAYS)
    paused = next(iter(SCHEDULE))
    PeriodicTask.objects.create(name="dropped", task="gone", interval=daily, description=BUILT_IN)
    PeriodicTask.objects.create(name=paused, task="old", interval=daily, description=BUILT_IN, enabled=False)
    with run_beat():
        enabled = dict(PeriodicTask.objects.values_list("name", "enabled"))
    assert enabled == {name: name != paused for name in SCHEDULE}


def test_every_scheduled_task_exists():
    app.loader.import_default_modules()
    assert {entry["task"] for entry in SCHEDULE.values()} <= set(app.tasks)
