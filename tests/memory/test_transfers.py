import pytest

from agent.services.accounts.users import add_user
from agent.services.memories import operations
from agent.services.personas import create_persona
from agent.services.tools import Caller
from kairo_core.errors import Refused
from memory.models import Actor, Memory
from memory.records.actions import record
from memory.records.drafts import Draft
from memory.records.forgetting import forget
from memory.records.sharing import share
from tests.chatting import client_of

URL = "/api/v1/personas/kairo/transfers/"


@pytest.fixture
def wren(user):
    return create_persona(user, "wren", "Wren")


def keep(persona, text, kind="belief", **draft):
    return record(persona, Draft(kind=kind, text=text, **draft), Actor.OWNER).memory


def send(api, *memories, to="wren", **options):
    return api.post(URL, {"to": to, "memories": [str(memory.uid) for memory in memories], **options})


def test_only_what_privacy_allows_is_copied_and_it_names_its_source(api, persona, wren):
    shared = keep(persona, "Frost splits pipes.", access_grants=["*"], details={"quote": "my pipe burst"})
    private = keep(persona, "Winterise", "playbook", details={"steps": ["Close the intake"]})
    about = keep(persona, "Mara is anxious.", access_grants=["*"], subject_ids=["mara"])
    note, gone = keep(persona, "A note.", "note"), forget(keep(persona, "Old news."), Actor.OWNER)
    chosen = shared, private, about, note, gone

    first = send(api, *chosen).json()["memories"]
    granted = send(api, *chosen, grant=True).json()["memories"]

    assert [bool(row["copy"]) for row in first] == [True, False, False, False, False]
    assert [bool(row["copy"]) for row in granted] == [True, True, False, False, False]
    assert "persona:wren" in first[1]["reason"]
    assert "consented" in granted[2]["reason"]
    belief, playbook = Memory.objects.filter(persona=wren).order_by("pk")
    assert first[0]["copy"] == granted[0]["copy"] == str(belief.uid)
    assert (belief.source_type, belief.source_entity) == ("transfer", "persona:kairo")
    assert (belief.derived_from, belief.access_grants) == ([f"transfer:{shared.uid}"], [])
    assert (belief.details["quote"], belief.confidence) == ("", shared.confidence)
    assert playbook.details["steps"] == ["Close the intake"]


def test_a_transfer_stays_among_one_owners_personas(api, user, persona, wren):
    stranger = create_persona(add_user("sam"), "finch", "Finch")
    ours, theirs = keep(persona, "Ours.", access_grants=["*"]), keep(stranger, "Theirs.", access_grants=["*"])

    refused = send(api, ours, to="finch"), send(api, ours, to="kairo"), send(api, ours, theirs)

    assert [response.status_code for response in refused] == [400, 400, 400]
    assert send(client_of(user, persona=persona), ours).status_code == 403
    assert Memory.objects.count() == 2


def test_the_persona_transfers_only_what_was_shared(persona, wren):
    belief = keep(persona, "Frost splits pipes.")
    asked = operations.Passing(id=belief.ref, to="wren")
    with pytest.raises(Refused, match="not granted"):
        operations.transfer(Caller(persona), asked)
    share(belief, Actor.OWNER, access_grants=["persona:wren"])
    assert operations.transfer(Caller(persona), asked).persona == wren


def test_the_console_says_what_it_withheld(client, user, persona, wren):
    user.is_staff = True
    user.save()
    client.force_login(user)
    chosen = keep(persona, "Frost splits pipes."), keep(persona, "A note.", "note")
    form = {
        "action": "transfer",
        "_selected_action": [row.pk for row in chosen],
        "decided": "",
        "to": wren.pk,
    }

    assert "not granted" in client.post("/admin/memory/memory/", form).text
    assert (
        "Not copied: note" in client.post("/admin/memory/memory/", form | {"grant": "on"}, follow=True).text
    )
    assert Memory.objects.get(persona=wren).text == "Frost splits pipes."
