import pytest

from kairo_core.errors import Conflict
from memory import erasure
from memory.models import Actor, Suggestion, Trust
from memory.pages import add_pages
from memory.records.drafts import Draft
from memory.records.forgetting import forget
from memory.records.suggestions import suggest
from tests.memory.stack import fresh

MEMORIES = "/admin/memory/memory/"


@pytest.fixture
def console(client, user):
    user.is_staff = True
    user.save()
    client.force_login(user)
    return client


def act(console, action, *rows, **answers):
    page = f"/admin/memory/{rows[0]._meta.model_name}/"
    form = {"action": action, "_selected_action": [row.pk for row in rows]}
    return console.post(page, form | ({"decided": "", **answers} if answers else {}), follow=True)


def test_each_decision_is_an_action_that_leaves_its_record(console, stack):
    note = stack.add("note", "The key is under the heron")
    for action in ("protect", "unprotect", "forget", "recover", "reinforce"):
        assert "Done for 1 of 1" in act(console, action, note).text
    act(console, "assess", note, score="0.3")
    act(console, "share", note, access_grants="scout\r\n spy ")
    assert "under the heron</textarea>" in act(console, "revise", note).text
    act(console, "revise", note, text="The key is under the mat", details='{"type": "decision"}')
    assert list(note.changes.filter(by="owner").order_by("pk").values_list("action", flat=True)) == [
        "protected", "unprotected", "forgotten", "recovered", "reinforced", "updated", "shared", "superseded",
    ]  # fmt: skip
    new = fresh(note).superseded_by
    assert (new.details["type"], new.confidence, new.access_grants) == ("decision", 0.3, ["scout", "spy"])
    assert "has been superseded" in act(console, "reinforce", note).text
    assert "exactly one" in act(console, "revise", note, new).text
    assert console.post(f"{MEMORIES}{new.pk}/change/", {"text": "Edited"}).status_code == 403


def test_adding_shows_what_is_wrong_beside_its_field(console, stack):
    given = {"persona": stack.persona.pk, "kind": "episode", "text": "A storm"}
    for details, fault in (('{"valence": 7}', "valence"), ("[]", "JSON object"), ("{", "JSON")):
        errors = console.post(f"{MEMORIES}remember/", {**given, "details": details}).context["form"].errors
        assert fault in errors["details"][0]
    assert console.post(f"{MEMORIES}remember/", given).url == MEMORIES
    assert stack.all.get().created_by == "owner"


def test_suggestions_and_trust_are_decided_in_the_console(console, stack):
    kind, cruel = (suggest(stack.persona, Draft(kind="value", text=text)) for text in ("Be kind", "Be cruel"))
    act(console, "accept", kind)
    act(console, "dismiss", cruel)
    assert (stack.current("value"), Suggestion.objects.filter(status="pending").count()) == (["Be kind"], 0)
    act(console, "assess", Trust.objects.get(source="self"), score="0.6")
    assert Trust.objects.get(assessed_by="owner").score == 0.6


def test_a_superuser_reads_anothers_memory_but_does_not_decide_for_them(admin_client, stack):
    note = stack.add("note", "Robin's own")
    assert "Only a persona" in act(admin_client, "forget", note).text
    assert "Only a persona" in act(admin_client, "revise", note, text="Mine now").text
    given = {"persona": stack.persona.pk, "kind": "note", "text": "Planted"}
    assert "persona" in admin_client.post(f"{MEMORIES}remember/", given).context["form"].errors
    assert stack.current("note") == ["Robin's own"]


def test_no_decision_reaches_a_page_of_a_document_or_a_memory_that_is_gone(console, stack):
    add_pages(stack.persona, {"document:1#1": "The lease"}, lambda: None)
    page = stack.all.get()
    for action, answers in (("forget", {}), ("share", {"access_grants": "*"}), ("revise", {"text": "New"})):
        assert "page of a document" in act(console, action, page, **answers).text
    assert not page.changes.exists()

    note = stack.add("note", "Erased meanwhile")
    erasure.delete(stack.persona, [note.pk])
    with pytest.raises(Conflict, match="erased"):
        forget(note, Actor.OWNER)
