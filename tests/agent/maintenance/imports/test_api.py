import os
from datetime import timedelta
from uuid import uuid4

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone

from agent.maintenance.imports import actions, batches, run
from agent.maintenance.imports.actions import run_next_upload, sweep_imports
from agent.maintenance.imports.offers import accept_offer
from agent.models import Import, Message, Offer, PersonaSettings
from agent.models.imports import upload_folder
from agent.services.accounts.users import add_user
from agent.services.personas import create_persona
from kairo_core import limits
from kairo_core.ledger.book import ledger
from memory.models import Memory
from tests.agent.maintenance.imports.exports import PAIR, as_bytes, chain, chatgpt
from tests.chatting import client_of

IMPORTS = "/api/v1/personas/kairo/imports/"
CONTEXT = {
    "content_type": "user_editable_context",
    "user_profile": "The user says:\n```I keep bees.```",
    "user_instructions": "Be brief.",
}
SAVED = {
    "content_type": "model_editable_context",
    "model_set_context": "1. [2024-01-02]. Has a dog.\n\n2. Sails.",
}
WITH_OFFERS = [
    ("i", None, "user", "", {"content": CONTEXT}),
    ("s", "i", "assistant", "", {"content": SAVED}),
    ("q", "s", "user", "I am left-handed."),
    ("m", "q", "assistant", "Is left-handed.", {"recipient": "bio"}),
]


def upload(api, content, name="export.json", to=IMPORTS):
    return api.post(to, {"file": SimpleUploadedFile(name, as_bytes(content))}, format="multipart")


def spooled():
    return list(upload_folder().glob("*"))


def test_an_upload_waits_on_disk_is_run_and_then_deleted(api, user, client):
    response = upload(api, chatgpt(PAIR), "<b>x.json")
    assert (response.status_code, response.json()["status"]) == (202, "queued")
    assert spooled() == [Import.objects.get().upload_path]
    assert (run_next_upload(), run_next_upload(), spooled()) == (True, False, [])
    row = api.get(f"/api/v1/imports/{response.json()['id']}/").json()
    assert (row["status"], row["messages"], row["name"]) == ("done", 2, "<b>x.json")
    assert row["read_bytes"] == row["total_bytes"] > 0
    assert api.get(IMPORTS).json()["results"] == [row]
    assert client_of(add_user("sam")).get(f"/api/v1/imports/{row['id']}/").status_code == 404
    user.is_staff = True
    user.save()
    client.force_login(user)
    assert "&lt;b&gt;x.json" in client.get("/admin/agent/import/").text


def test_a_browser_needs_its_csrf_token_and_a_refusal_leaves_no_file(user):
    browser, token = Client(enforce_csrf_checks=True), "a" * 32
    browser.force_login(user)
    browser.cookies["csrftoken"] = token
    for sent, status, files in (("b" * 32, 403, 0), (token, 202, 1)):
        form = {"file": SimpleUploadedFile("a.json", b"[]"), "csrfmiddlewaretoken": sent}
        assert (browser.post(IMPORTS, form).status_code, len(spooled())) == (status, files)


def test_refused_uploads_leave_nothing(api, user, monkeypatch):
    create_persona(user, "quiet", "Quiet", off_record=True)
    assert upload(api, chatgpt(), to=IMPORTS.replace("kairo", "quiet")).status_code == 400
    assert upload(api, "").status_code == api.post(IMPORTS, {}, format="multipart").status_code == 400
    assert upload(client_of(user, write=False), chatgpt()).status_code == 403
    monkeypatch.setattr(limits, "IMPORT_BYTES", 100)
    assert upload(api, chatgpt()).status_code == 413
    assert (spooled(), Import.objects.count()) == ([], 0)


def test_an_unreadable_upload_fails_and_is_deleted(api):
    upload(api, "hello")
    run_next_upload()
    [row] = api.get(IMPORTS).json()["results"]
    assert (row["status"], row["failed"], spooled()) == ("failed", 1, [])


def test_an_upload_resumes_when_its_lease_ends_and_counts_once(api, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_WEIGHT", 10)
    upload(api, [{}, chatgpt(chain(12))])
    with monkeypatch.context() as patch:
        patch.setattr(actions, "worker_is_stopping", lambda: 1 / 0)
        run_next_upload()
    assert 0 < Import.objects.get().messages < 12
    assert not run_next_upload()
    Import.objects.update(lease_until=timezone.now())
    run_next_upload()
    row = Import.objects.get()
    assert (row.status, row.error) == ("done", "")
    assert row.counts == dict.fromkeys(row.counts, 0) | {"sessions": 1, "messages": 12, "failed": 1}


def test_a_run_that_lost_its_lease_writes_nothing(api):
    upload(api, chatgpt())
    stale = Import.objects.get()
    Import.objects.update(holder=uuid4())
    with pytest.raises(run.LeaseLost):
        run.Run(stale).take(stale.upload_path)
    assert not Message.objects.exists()


def test_the_sweep_closes_a_killed_command_and_removes_only_stray_files(api, persona):
    killed = Import.objects.create(
        persona=persona, status="running", lease_until=timezone.now() - timedelta(1)
    )
    upload(api, chatgpt())
    [waiting] = spooled()
    for name in ("stray", "arriving"):
        (upload_folder() / name).touch()
    for old in (waiting, upload_folder() / "stray"):
        os.utime(old, (0, 0))
    sweep_imports()
    killed.refresh_from_db()
    assert (killed.status, set(spooled())) == ("failed", {waiting, upload_folder() / "arriving"})


def test_instructions_and_saved_memories_wait_for_a_decision(api, bring, persona):
    PersonaSettings.objects.update(about_me="I am Robin.")
    row = bring([chatgpt(WITH_OFFERS, id=name) for name in "ab"])
    offered = {
        each["text"]: each["id"] for each in api.get(f"/api/v1/imports/{row.uid}/offers/").json()["results"]
    }
    assert list(offered) == ["I keep bees.", "Be brief.", "Has a dog.", "Sails.", "Is left-handed."]
    assert not Memory.objects.filter(kind="note").exists()

    def decide(text, verb, client=api):
        return client.post(f"/api/v1/offers/{offered[text]}/{verb}/").status_code

    assert [decide(text, "accept") for text in ("I keep bees.", "Has a dog.") * 2] == [200] * 4
    assert (decide("Be brief.", "dismiss"), decide("Has a dog.", "dismiss")) == (200, 409)
    assert decide("Sails.", "accept", client_of(add_user("sam"))) == 404
    settings = PersonaSettings.objects.get(persona=persona)
    assert (settings.about_me, settings.how_to_answer) == ("I am Robin.\n\nI keep bees.", "")
    assert Memory.objects.get(kind="note").text == "Has a dog."
    PersonaSettings.objects.update(how_to_answer="x" * 2000)
    assert decide("Be brief.", "accept") == 413
    assert Offer.objects.get(uid=offered["Be brief."]).status == "dismissed"


def test_an_erased_offer_is_not_offered_again(bring, persona):
    bring(chatgpt(WITH_OFFERS))
    with ledger(persona) as book:
        book.rewrite({offer.text: "" for offer in Offer.objects.all()})
    assert bring(chatgpt([*WITH_OFFERS[:3], ("z", "q", "assistant", "Noted.")])).messages == 1
    assert bring(chatgpt(WITH_OFFERS)).messages == 0
    assert set(Offer.objects.values_list("text__body", flat=True)) == {""}


def test_a_saved_memory_keeps_a_numbered_list_of_its_own(bring):
    recipe = "Makes tea so:\n1. Warm the pot\n2. Steep"
    saved = SAVED | {"model_set_context": f"1. [2024-01-02]. {recipe}\n\n2. [2024-01-03]. Sails."}
    bring(chatgpt([("s", None, "assistant", "", {"content": saved}), ("q", "s", "user", "Hello.")]))
    assert set(Offer.objects.values_list("text__body", flat=True)) == {recipe, "Sails."}


def test_an_instruction_is_added_though_its_words_are_within_another(bring, persona):
    settings = PersonaSettings.objects.filter(persona=persona)
    settings.update(how_to_answer="Never tell me: Be brief.")
    bring(chatgpt(WITH_OFFERS))
    accept_offer(Offer.objects.get(kind="how_to_answer"))
    assert settings.get().how_to_answer == "Never tell me: Be brief.\n\nBe brief."
