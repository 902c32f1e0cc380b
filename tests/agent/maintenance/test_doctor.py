import json
from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from agent import tasks
from agent.maintenance.doctor import checkups, installation
from agent.maintenance.doctor.installation import check_installation
from agent.models import Checkup, Delivery, PendingErasure
from agent.services.accounts.users import add_user
from agent.services.deliveries.worker import drain
from agent.services.microcycle.ticks import tick
from archive.transcripts import folder_of
from kairo_core.process.home_lock import home_lock
from kairo_site.beat_schedule import SCHEDULE
from memory.models import FrameRecord, Memory
from tests.agent.maintenance.portability.moving import exported, tables_in
from tests.chatting import client_of


def doctor(*arguments):
    call_command("doctor", *arguments, stdout=(out := StringIO()))
    return out.getvalue()


def states():
    return {check.name: check.state for check in check_installation()}


def test_findings_name_ids_quote_nothing_change_nothing_and_exit_0(idle_chat):
    chat = idle_chat
    turn = chat.say("The quince is ripe.", session=(session := chat.session()))
    drain()
    first, second = (
        chat.post("~/memories/", kind="belief", text=f"The quince is {word}edible.")["id"]
        for word in ("", "not ")
    )
    FrameRecord.objects.all().delete()
    given_up = Delivery.objects.create(persona=chat.persona, destination="memory", status="abandoned")
    (folder_of(chat.persona) / f"{session}.jsonl").unlink()
    Memory.objects.filter(kind="raw").update(stored_at=timezone.now() - timedelta(days=3))
    stuck = PendingErasure.objects.create(
        persona=chat.persona, kind="text", created_at=timezone.now() - timedelta(hours=2)
    )
    before = tables_in(exported(chat.persona))

    text, report, served = doctor(), json.loads(doctor("--json")), chat.get("~/doctor/")

    (examined,) = report["personas"]
    assert {found["check"]: found["cases"] for found in examined["findings"] if found["count"]} == {
        "contradictory_beliefs": [[f"memory:{first}", f"memory:{second}"]],
        "consolidation_debt": [[Memory.objects.get(speaker="user").ref]],
        "abandoned_deliveries": [[f"delivery:{given_up.uid}"]],
        "frame_history_gaps": [[f"frame:{turn['revision']}"]],
        "unfinished_erasures": [[f"erasure:{stuck.uid}"]],
        "missing_transcripts": [[f"session:{session}"]],
    }
    assert (report["ok"], served["findings"]) == (True, examined["findings"])
    assert all(words in text for words in (first, "microcycle", "coherence"))
    assert "quince" not in text + json.dumps(report)
    assert (tables_in(exported(chat.persona)), Checkup.objects.count()) == (before, 0)


def test_a_broken_installation_exits_1_and_shows_no_key(model, settings, tmp_path):
    with type(model)() as stopped:
        settings.KAIRO_MODEL_URL, settings.KAIRO_MODEL_KEY = stopped.url, "sk-hush"
    settings.KAIRO_EMBEDDER = str(tmp_path)
    with pytest.raises(CommandError, match=r"model is broken.*cannot be reached"):
        call_command("doctor", "--json", stdout=(out := StringIO()))
    broken = [
        check["name"] for check in json.loads(out.getvalue())["installation"] if check["state"] == "broken"
    ]
    assert (broken, "sk-hush" in out.getvalue()) == (["model", "embedder"], False)

    settings.KAIRO_MODEL_URL, settings.KAIRO_EMBEDDER = "", ""
    settings.KAIRO_MODEL = str(tmp_path / "gone.gguf")
    assert states()["model"] == "broken"


@pytest.mark.embedded_only
def test_a_silent_microcycle_is_broken_only_under_a_running_server(model, monkeypatch):
    assert states()["microcycle"] == "note"
    with home_lock():
        monkeypatch.setattr(installation, "served_since", timezone.now)
        assert states()["microcycle"] == "note"
        monkeypatch.setattr(installation, "served_since", lambda: timezone.now() - timedelta(hours=1))
        assert states()["microcycle"] == "broken"
        tick()
        assert states()["microcycle"] == "ok"


def test_the_weekly_report_is_due_by_its_rows(api, persona, monkeypatch):
    assert tasks.run_checkups.name in [entry["task"] for entry in SCHEDULE.values()]
    monkeypatch.setattr(checkups, "MOST_KEPT", 2)
    for days_slept, kept in ((0, 1), (6, 1), (40, 2), (0, 2), (8, 2)):
        Checkup.objects.update(created_at=timezone.now() - timedelta(days=days_slept))
        tasks.run_checkups()
        assert Checkup.objects.count() == kept
    newest, older = api.get("/api/v1/personas/kairo/checkups/").json()["results"]
    assert newest["created_at"] > older["created_at"]


def test_the_routes_and_the_console_keep_to_their_owners(model, client, user, api, persona):
    assert api.get("/api/v1/doctor/").status_code == 403
    assert client_of(user, entity="robot").get("/api/v1/personas/kairo/doctor/").status_code == 403
    assert api.post("/api/v1/personas/kairo/checkups/").status_code == 201
    user.is_staff = True
    user.save()
    client.force_login(user)
    for chosen in (add_user("sam").personas.get(), persona):
        client.post("/admin/agent/checkup/run/", {"persona": chosen.pk})
    assert [checkup.persona for checkup in Checkup.objects.all()] == [persona, persona]
    assert "completeness 0.00" in client.get(f"/admin/agent/checkup/{Checkup.objects.last().pk}/change/").text
    user.is_superuser = True
    user.save()
    assert api.get("/api/v1/doctor/").json()["ok"] is True
