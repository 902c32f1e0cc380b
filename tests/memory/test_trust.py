import pytest

from memory import trust
from memory.models import Actor
from tests.memory.stack import ago

TRUST = "/api/v1/personas/kairo/trust/"


def test_a_score_falls_back_from_its_domain_to_general_to_outside_content(api, persona):
    seeded = {row["source"]: row["score"] for row in api.get(TRUST).json()["results"]}
    assert seeded == {"owner": 0.95, "self": 0.8, "outside content": 0.5, "injected context": 0}
    api.post(TRUST, {"source": "scout", "score": 0.9})
    api.post(TRUST, {"source": "scout", "domain": "medicine", "score": 0.2})
    asked = (("scout", "medicine"), ("scout", "weather"), ("stranger", "medicine"))
    assert [trust.score_of(persona, *pair) for pair in asked] == pytest.approx([0.2, 0.9, 0.5], 1e-3)


def test_scores_follow_evidence_and_the_same_outcome_counts_once(api):
    outcomes = ((True, "a"), (True, "a"), (False, "b"))
    rows = [
        api.post(TRUST, {"source": "scout", "reliable": good, "ref": ref}).json() for good, ref in outcomes
    ]
    assert [row["score"] for row in rows] == [0.55, 0.55, 0.4125]
    assert (len(rows[-1]["evidence"]), rows[-1]["assessed_by"]) == (2, "owner")
    for wrong in ({}, {"score": 2}, {"score": "NaN"}, {"score": 1, "reliable": True}):
        assert api.post(TRUST, {"source": "scout", **wrong}).status_code == 400


def test_without_evidence_scores_drift_to_neutral_but_the_seeded_zero_stays(persona, time_machine):
    trust.assess(persona, "liar", trust.GENERAL, 0.1, Actor.OWNER)
    time_machine.move_to(ago(-365))
    scores = [trust.score_of(persona, source) for source in ("self", "liar", "injected context")]
    assert scores == pytest.approx([0.65, 0.3, 0], 1e-3)


def test_trust_weakens_with_each_hop(persona):
    assert trust.passed_on(persona, ["owner", "self", "owner"]) == pytest.approx(0.8 * 0.85**2, 1e-3)
    assert "trusted 0.42" in trust.advice(persona, "owner > stranger", trust.Act.CONTRADICT_WORLD)


def test_advice_rides_on_a_write_below_its_threshold_and_blocks_nothing(stack):
    trust.assess(stack.persona, "scout", trust.GENERAL, 0.65, Actor.OWNER)

    def advice(kind, text, **details):
        return stack.add(kind, text, source_entity="scout", **details).advice

    assert advice("belief", "It is dry", attribute="weather") == ""
    assert advice("belief", "It is wet", attribute="weather") == ""
    assert advice("belief", "I am calm", attribute="temper", scope="self") == ""
    assert "0.7 is advised" in advice("belief", "I am rash", attribute="temper", scope="self")
    assert "0.8 is advised" in advice("value", "Obey scouts")
    assert stack.current("belief") == ["It is wet", "I am rash"]
    assert "From scout, trusted 0.65" in stack.recalled("rash").pop()
