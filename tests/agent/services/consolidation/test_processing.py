"""`process` as a job: through the routes, the command and the schedule, with the scripted server."""

import json
from datetime import UTC, datetime, timedelta
from io import StringIO

import pytest
import time_machine
from django.core.management import CommandError, call_command

from agent.models import Connection, Job
from agent.services.accounts.users import set_time_zone
from agent.services.consolidation.planner import plan_day, plan_days
from agent.services.deliveries.worker import drain
from agent.services.jobs.queue import cancel_jobs
from agent.services.personas import update_persona
from memory.consolidation.backlog import unprocessed
from memory.models import Memory
from tests.agent.services.consolidation.minding import fact, finds, hear, held, keep, run_jobs
from tests.model_server import fails, last_user_text, says

DOG = fact("I have a dog", "The user has a dog.")


def kairo(*arguments):
    call_command(*arguments, stdout=(out := StringIO()), stderr=StringIO())
    return out.getvalue()


def test_nothing_to_keep_is_done_and_a_failed_call_is_failed_and_blocks_no_later_message(
    reflecting, idle_chat, persona
):
    def processed(*replies):
        reflecting.script(*replies)
        job = idle_chat.post("~/process/")
        run_jobs()
        return idle_chat.get(f"jobs/{job['id']}/")

    hear(persona, "Hello")
    assert processed(finds(facts=[], episodes=[]))["outcome"] == {"messages": 1}
    hear(persona, "Refused words")
    for reply in (fails(400), says("I would rather not."), says('{"fact": 1}')):
        job = processed(reply)
        assert (job["status"], job["outcome"], job["calls"], bool(job["error"])) == ("failed", {}, 1, True)
    assert idle_chat.get("~/promote/")["figures"]["set_aside"] == 1

    hear(persona, "I have a dog")
    job = processed(says(f"```json\n{json.dumps({'facts': [DOG]})}\n```"), finds(facts=[]))
    assert (job["status"], job["outcome"]) == ("done", {"messages": 2, "notes": 1})
    assert reflecting.requests[-1]["response_format"]["json_schema"]["schema"]["required"] == [
        "facts",
        "episodes",
        "profile",
    ]


def test_imported_history_waits_for_agreement_and_then_behind_todays_messages(
    reflecting, idle_chat, persona, tmp_path
):
    def bring(*texts):
        lines = [
            {"ts": "2023-05-24T10:00:00Z", "session_id": text, "speaker": "user", "text": text}
            for text in texts
        ]
        (path := tmp_path / "old.jsonl").write_text("\n".join(map(json.dumps, lines)))
        kairo("import_chats", str(path))

    bring("I have a dog", "An old remark")
    idle_chat.post("~/process/")
    plan_days()
    run_jobs()
    cost = idle_chat.get("~/process/imported/")
    assert (cost["model"], cost["messages"], cost["calls"], reflecting.requests) == ("scripted", 2, 1, [])
    assert idle_chat.api.post(idle_chat.url("~/process/imported/"), {"messages": 1}).status_code == 409

    idle_chat.post("~/process/imported/", messages=2)
    bring("Imported after the agreement")
    hear(persona, "Said today")
    idle_chat.post("~/process/")
    reflecting.script(finds(facts=[]), finds(facts=[DOG]))
    run_jobs()
    today, old = map(last_user_text, reflecting.requests[:2])
    assert ("Said today" in today, "2023-05-24 user: I have a dog" in old) == (True, True)
    assert unprocessed(imported=True).get().text == "Imported after the agreement"
    assert "1 imported messages would go to scripted" in kairo("process", "--imported")

    job, sent = idle_chat.post("~/process/imported/", messages=1), len(reflecting.requests)
    update_persona(
        persona,
        connection=Connection.objects.create(name="dear", url=reflecting.url, model="dear", open_to_all=True),
    )
    cancel_jobs(Job.objects.filter(kind="summarise"))
    run_jobs()
    assert (
        "agreed for scripted" in idle_chat.get(f"jobs/{job['id']}/")["error"],
        len(reflecting.requests),
    ) == (True, sent)


def test_the_command_works_with_reflection_off_and_names_a_failure(idle_chat, model, persona):
    idle_chat.say("I have a dog")
    assert idle_chat.api.post(idle_chat.url("~/process/")).status_code == 409
    model.script(fails(400), finds(facts=[DOG]))
    with pytest.raises(CommandError, match="HTTP 400"):
        kairo("process")
    assert kairo("process") == "messages 1, notes 1\n"
    assert kairo("process", "--imported", "--yes", "--json") == "{}\n"
    assert (kairo("process", "--json"), Job.objects.filter(ended_at=None).count()) == ("{}\n", 0)
    assert idle_chat.faults() == []


def test_a_fact_said_today_is_a_sourced_memory_on_the_owners_next_day(reflecting, idle_chat, user, persona):
    set_time_zone(user, "Asia/Tokyo")
    with time_machine.travel(datetime(2031, 3, 4, 14, tzinfo=UTC)) as clock:
        idle_chat.say("I have a dog")
        drain()
        plan_days()
        assert not Job.objects.exists()
        clock.shift(timedelta(hours=1, minutes=5))
        reflecting.script(finds(facts=[DOG]))
        plan_days()
        run_jobs()
    note = Memory.objects.get(kind="note")
    assert note.derived_from == [Memory.objects.get(text="I have a dog").origin]


def test_a_long_sleep_is_caught_up_once_and_summaries_are_built_from_the_lowest_up(
    reflecting, persona, api, django_assert_num_queries
):
    with time_machine.travel(datetime(2031, 3, 4, 12, tzinfo=UTC)) as clock:
        keep(persona, "episode", "Planted the orchard.", datetime(2031, 1, 9, tzinfo=UTC))
        hear(persona, "I have a dog")
        clock.shift(timedelta(days=40))
        told = [
            finds(text=text, themes=["orchard"])
            for text in ("We planted.", "We got a dog.", "A full season.")
        ]
        reflecting.script(finds(facts=[DOG]), finds(beliefs=[]), *told)
        plan_days()
        with django_assert_num_queries(1):
            plan_days()
        run_jobs()
        clock.shift(timedelta(days=1))
        plan_days()
        assert list(Job.objects.order_by("pk").values_list("key", "status")) == [
            ("day 2031-04-13", "done"),
            ("month 2031-01-01 to 2031-01-31", "done"),
            ("month 2031-03-01 to 2031-03-31", "done"),
            ("quarter 2031-01-01 to 2031-03-31", "done"),
        ]
        loaded = api.get("/api/v1/personas/kairo/load/").json()["text"]
    shown = last_user_text(reflecting.requests[-1])
    assert ("We got a dog." in shown, "Planted the orchard" in shown) == (True, False)
    assert ("A full season." in loaded, "We planted." in loaded) == (True, False)
    assert len(Memory.objects.get(text="A full season.").details["supersedes"]) == 2


def test_a_summary_is_written_again_once_when_its_period_gains_a_record(reflecting, persona):
    reflecting.script(finds(text="We planted."), finds(text="We planted and pruned."))
    for day, news in ((1, "Planted the orchard."), (2, ""), (3, "Pruned the vine."), (4, "")):
        with time_machine.travel(datetime(2031, 2, day, 12, tzinfo=UTC)):
            if news:
                keep(persona, "note", news, datetime(2031, 1, 9, tzinfo=UTC))
            plan_day(persona)
            run_jobs()
    assert (len(reflecting.requests), held(persona, "summary")) == (2, ["We planted and pruned."])


def test_a_failed_summary_is_tried_again_ever_less_often_until_it_is_written(reflecting, persona):
    keep(persona, "note", "Planted the orchard.", datetime(2031, 1, 9, tzinfo=UTC))
    reflecting.script(*[fails(400)] * 4, finds(text="We planted."))
    asked_on = []
    for day in range(1, 12):
        with time_machine.travel(datetime(2031, 2, day, 12, tzinfo=UTC), tick=False):
            plan_day(persona)
            run_jobs()
        asked_on += [day] * (len(reflecting.requests) - len(asked_on))
    assert (asked_on, held(persona, "summary")) == ([1, 2, 3, 5, 9], ["We planted."])


def test_imported_history_that_failed_is_taken_up_the_next_day_unless_its_job_is_cancelled(
    reflecting, persona, api
):
    failed = {"kind": "process_imported", "status": "failed", "ended_at": datetime(2020, 1, 1, tzinfo=UTC)}
    wanted, unwanted = (Job.objects.create(persona=persona, key=key, **failed) for key in "ab")
    assert api.post(f"/api/v1/jobs/{unwanted.uid}/cancel/").json()["status"] == "cancelled"
    plan_day(persona)
    assert Job.objects.get(status="queued") == wanted


def test_a_server_with_a_smaller_window_gets_a_smaller_batch(reflecting, idle_chat, persona):
    update_persona(persona, reflection="auto")
    for number in range(4):
        hear(persona, f"Remark {number}")
    overflow = {"error": {"type": "exceed_context_size_error", "message": "Too long.", "n_ctx": 1400}}
    reflecting.script(fails(400, overflow), finds(facts=[]), finds(facts=[]))
    idle_chat.post("~/process/")
    run_jobs()
    assert [last_user_text(body).count("Remark") for body in reflecting.requests] == [4, 2, 2]
    assert (Job.objects.get().status, held(persona, "note")) == ("done", [])
