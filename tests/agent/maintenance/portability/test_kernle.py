import json
from datetime import UTC, datetime
from io import BytesIO

import pytest

from agent.maintenance.portability.persona_import import import_persona
from kairo_core.errors import Refused
from kairo_core.models import Persona
from memory.health.checkup import examine
from memory.models import Memory, Suggestion, Trust
from memory.provenance import lineage

MAY = "2024-05-01T09:30:00+00:00"
STACK = {
    "stack_id": "Harbour Pilot",
    "raw_entries": [{"id": "r1", "content": "The bar shifted after the gale.", "timestamp": "2024-04-30T20:00:00"}],
    "episodes": [
        {
            "id": "e1", "objective": "Bring the trawler in", "outcome": "Touched bottom", "outcome_type": "failure",
            "lessons": None, "created_at": MAY, "emotional_valence": -0.5, "emotional_arousal": 0.8,
            "is_protected": True, "derived_from": ["raw:r1", "raw:left-out", "context:logbook"],
        },
    ],
    "beliefs": [
        {"id": "b1", "statement": "The chart is right", "is_active": False, "superseded_by": "b2"},
        {"id": "b2", "statement": "Sound after gales", "confidence": 0.9, "source_episodes": ["e1"], "created_at": MAY},
        {"id": "b3", "statement": "Be curious", "source_type": "seed", "derived_from": ["context:kernle_seed_v1"]},
        {"id": "b4", "statement": "Be bold", "source_type": "seed", "derived_from": None},
    ],
    "values": [{"id": "v1", "name": "Caution", "statement": "Arrive late, not aground", "derived_from": ["belief:b2"]}],
    "goals": [{"id": "g1", "title": "Resurvey", "status": "completed", "priority": "urgent"}],
    "notes": [{"id": "n1", "content": " ", "type": "note"}],
    "drives": None,
    "relationships": [{"id": "p1", "entity_name": "Ines", "notes": None, "sentiment": 0.4}],
}  # fmt: skip
FULL = STACK | {
    "stack_id": "kairo-persona",
    "format": "export-full",
    "raw_entries": [
        {"id": "r1", "blob": "The bar shifted after the gale.", "captured_at": MAY, "processed": True}
    ],
    "self_narratives": [{"id": "s1", "content": "I am a careful pilot.", "key_themes": ["care"]}],
    "playbooks": [{"id": "k1", "name": "Cross", "steps": [{"action": "Wait", "details": None}, "Go"]}],
    "checkpoint": {"current_task": "Mark the channel", "pending": ["Buoys"], "timestamp": MAY},
    "boot_config": {"port": "Aveiro"},
    "suggestions": [
        {"memory_type": "belief", "content": {"statement": "Gales move sand"}, "source_raw_ids": ["r1"]},
        {"memory_type": "note", "content": {"content": "No"}, "status": "rejected"},
    ],
    "trust_assessments": [{"entity": "stack-owner", "dimensions": {"general": {"score": 0.7}}}],
}


def imported(user, stack, slug=None, encoding="utf-8"):
    return import_persona(user, BytesIO(json.dumps(stack).encode(encoding)), slug)


def test_a_stack_keeps_its_ids_dates_emotion_protection_and_links(user, seed_beliefs):
    arrival = imported(user, STACK, encoding="utf-16")

    persona = arrival.persona
    kept = {memory.external_id: memory for memory in Memory.objects.filter(persona=persona)}
    assert (persona.slug, set(kept)) == ("harbour-pilot", {"r1", "e1", "b1", "b2", "b3", "v1", "g1", "p1"})
    episode = kept["e1"]
    assert (episode.said_at, episode.protected) == (datetime(2024, 5, 1, 9, 30, tzinfo=UTC), True)
    assert (episode.details["valence"], episode.details["arousal"]) == (-0.5, 0.8)
    assert kept["r1"].said_at == datetime(2024, 4, 30, 20, tzinfo=UTC)
    assert [memory.external_id for memory in lineage(kept["v1"]).memories] == ["v1", "b2", "e1", "r1"]
    assert (kept["b1"].superseded_by, kept["b1"].is_current) == (kept["b2"], False)
    assert (kept["b3"].source_type, kept["b2"].source_type) == ("seed", "import")
    assert (kept["g1"].details["status"], kept["g1"].text) == ("completed", "Resurvey\npriority: urgent")
    assert examine(persona)["broken_provenance"].count == 0
    told = " ".join(arrival.notices)
    assert all(words in told for words in ("were forgotten", "Seed beliefs with no provenance", "no text"))


def test_a_full_export_brings_its_other_parts_and_can_be_imported_twice(user):
    imported(user, FULL, "first")
    persona = imported(user, FULL, "second").persona

    of = {memory.kind: memory for memory in Memory.objects.filter(persona=persona)}
    assert of["playbook"].details["steps"] == ["Wait", "Go"]
    assert of["narrative"].details["themes"] == ["care"]
    assert of["checkpoint"].details["pending"] == ["Buoys"]
    assert of["raw"].processed_at
    assert of["note"].text == "port: Aveiro"
    assert Suggestion.objects.get(persona=persona).draft["derived_from"] == [of["raw"].ref]
    assert Trust.objects.get(persona=persona, source="owner").score == 0.7


def test_a_record_with_a_known_id_and_other_words_is_kept_and_what_is_not_kept_is_named(user):
    beliefs = [{"id": "b1", "statement": f"The tide turns at {hour}"} for hour in ("six", "six", "ten")]
    beliefs[2]["type"] = "pattern"
    arrival = imported(user, {"stack_id": "tides", "beliefs": beliefs})
    kept = Memory.objects.filter(persona=arrival.persona).order_by("pk").values_list("text", "external_id")
    assert list(kept) == [("The tide turns at six", "b1"), ("The tide turns at ten", "")]
    assert "cannot tell which memories were forgotten" in arrival.notices[0]
    assert arrival.notices[1:] == [
        "Records that repeat an earlier one, left out: 1.",
        "Kairo has no place for a belief's type, left out: 1.",
        "Records with the id of another, kept without it: 1.",
    ]


def test_a_fault_is_named_by_its_place_and_nothing_is_imported(user):
    with pytest.raises(Refused, match=r"beliefs\[0\]\.created_at"):
        imported(user, STACK | {"beliefs": [{"statement": "x", "created_at": "last week"}]})
    with pytest.raises(Refused, match="not valid JSON"):
        import_persona(user, BytesIO(json.dumps(STACK).encode()[:300]))
    with pytest.raises(Refused, match="--format json"):
        import_persona(user, BytesIO(b"# Memory Dump for pilot"))
    assert Persona.objects.count() == 1
