from datetime import timedelta
from uuid import uuid4

import pytest
from django.utils import timezone

from agent.services.personas import create_persona
from memory.health.checkup import examine
from memory.health.contradictions import contradictions
from memory.models import Actor, Passage
from memory.records.actions import record, reinforce
from memory.records.drafts import Draft
from memory.records.forgetting import forget


def keep(persona, kind, text, days_ago=0, **draft):
    said_at = timezone.now() - timedelta(days=days_ago)
    return record(persona, Draft(kind=kind, text=text, said_at=said_at, **draft), Actor.OWNER).memory


@pytest.mark.parametrize(
    ("first", "second", "clash"),
    [
        ("The well water is safe to drink.", "The well water isn’t safe to drink.", True),
        ("Mara loves early meetings.", "Mara hates early meetings.", True),
        ("Mara does not drink tea.", "Mara drinks green tea.", True),
        ("Always tell the truth.", "I should not tell customers the truth.", True),
        ("Pump seals last three years.", "Pump seals last 5 years.", True),
        ("Tom lives in Porto.", "Tom lives in Leeds.", True),
        ("Ann prefers rail to air.", "Ann prefers air to rail.", True),
        ("Ann's son drinks wine.", "Ann does not drink wine.", False),
        ("Ann wants to sail.", "Ann does not sail.", False),
        ("Mara drinks tea.", "Mara does not drink green tea.", False),
        ("Mara dislikes noise.", "Mara does not like noise.", False),
        ("Mara trusts Tom.", "Tom does not trust Mara.", False),
        ("I do not like jazz.", "The user likes jazz.", False),
        ("Room 4 is draughty.", "Room 5 is draughty.", False),
        ("Tom lives in Porto.", "Tom lives in Porto, Portugal.", False),
        ("Pump seals last three years.", "Pump seals last 3 years.", False),
        ("Repaired boiler 5", "Repaired boiler 9", False),
        ("The user ran 5 miles on Monday.", "The user ran 5 miles on Friday.", False),
        ("Check boiler 5 weekly.", "Check boiler 9 weekly.", False),
        ("The ticket costs 5.", "The ticket costs 9.", True),
        ("Ann is in room 5.", "Ann is in room 9.", True),
        ("The house was repaired in 1920.", "The house was repaired in 1930.", True),
        ("Ann graduated in 2010.", "Ann graduated in 2012.", True),
        ("", "Not.", False),
    ],
)
def test_a_pair_is_reported_only_if_it_clashes(first, second, clash):
    assert contradictions([(1, first), (2, second)]) == ([(1, 2)] if clash else [])


def test_a_series_of_readings_is_no_contradiction():
    assert not contradictions((n, f"The gauge showed {n} litres.") for n in range(50))


def test_doubtful_or_repetitive_pairs_do_not_push_a_contradiction_out_of_the_report():
    noise = [f"Gauge g{n} shows {litres} litres." for n in range(150) for litres in (5, 9)]
    noise += ["Mara does not drink tea.", *(f"Mara drinks tea t{n}." for n in range(150))]
    found = contradictions((text, text) for text in (*noise, "Tom lives in Porto.", "Tom lives in Leeds."))
    assert (len(found), found[1]) == (301, ("Tom lives in Porto.", "Tom lives in Leeds."))


def test_each_fault_is_named_by_id_and_lowers_coherence(persona, user):
    episode = keep(persona, "episode", "Fixed the pump.")
    safe = keep(persona, "belief", "The ladder is safe.", derived_from=[episode.ref, "context:shed"])
    value = keep(persona, "value", "Never share passwords.")
    forget(episode, Actor.OWNER)
    sound = examine(persona)
    assert not any(found.count for found in sound.findings if found.check != "missing_vectors")

    foreign = keep(create_persona(user, "other", "Other"), "note", "Not ours.")
    gone, pending = f"message:{uuid4()}", f"message:{uuid4()}"
    cites = [foreign.ref, gone, pending, "memory:my own words"]
    unsafe = keep(persona, "belief", "The ladder is dangerous.", derived_from=cites, confidence=0.2)
    sharing = keep(persona, "belief", "I share passwords.")
    task = keep(persona, "goal", "Paint the gate.", days_ago=61)
    keep(persona, "goal", "Learn Welsh.", days_ago=61, details={"type": "aspiration"})
    keep(persona, "goal", "Buy seals.", days_ago=400, details={"status": "completed"})
    reinforce(keep(persona, "goal", "Prune the pears.", days_ago=61), Actor.OWNER)
    friend = keep(persona, "relationship", "A neighbour.", days_ago=200, details={"entity": "Mara"})

    found = examine(persona, elsewhere=lambda refs: {pending} & set(refs))

    assert found["broken_provenance"].cases == [
        [unsafe.ref, ref] for ref in (foreign.ref, gone, "memory:malformed")
    ]
    assert found["contradictory_beliefs"].cases == [[safe.ref, unsafe.ref]]
    assert found["contradicted_values"].cases == [[value.ref, sharing.ref]]
    assert found["low_confidence"].cases == [[unsafe.ref]]
    assert found["stale_goals"].cases == [[task.ref]]
    assert found["stale_relationships"].cases == [[friend.ref]]
    assert found.coherence.parts == {
        "completeness": 0.6, "consistency": 0, "grounding": 0.875, "confidence": 0.6,
    }  # fmt: skip
    assert found.coherence.figure < sound.coherence.figure


def test_vectors_are_missing_only_when_there_is_an_embedder(persona, settings):
    old, new = keep(persona, "note", "One."), keep(persona, "note", "Two.")
    Passage.objects.filter(memory=new).update(embedder="some/embedder")
    settings.KAIRO_EMBEDDER = "some/embedder"
    assert examine(persona)["missing_vectors"].cases == [[old.ref]]
    settings.KAIRO_EMBEDDER = ""
    assert examine(persona)["missing_vectors"].count == 0
