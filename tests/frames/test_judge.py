from datetime import timedelta

import pytest

from frames.rules import affect
from frames.rules.authority import AUTHORITY
from frames.rules.channels import View
from frames.rules.promotion import Conditions
from frames.rules.reliability import MEMORY, Record
from frames.rules.values import Address, Place
from frames.rules.vocabulary import Dimension, Kind, Source, Support
from tests.frames.making import (
    COMMITTED,
    GLOBAL,
    HERE,
    NOW,
    SESSION,
    TURN,
    WORKSPACE,
    field,
    frame,
    ruled,
    verdict,
)

MINUTE = timedelta(minutes=1)
# Written out, so that a change to the rules' own table fails here.
TABLE = {
    "generated_self_report": (10, ""),
    "retrieved_history": (20, "active_memories attention uncertainties"),
    "model_reasoning": (25, "attention expectations uncertainties intentions metacognition"),
    "appraisal_reducer": (45, "affect attention expectations metacognition"),
    "present_user_event": (60, "attention goals intentions preferences relationships"),
    "durable_state": (75, ""),
    "validated_self_authorship": (
        78,
        "beliefs preferences intentions goals relationships identity metacognition uncertainties will",
    ),
    "tool_observation": (80, "actions expectations uncertainties attention"),
    "internal_observation": (85, "actions metacognition will"),
    "system": (100, " ".join(Dimension)),
}


@pytest.mark.parametrize("source", Source)
def test_a_source_has_its_authority_and_writes_only_its_dimensions(source):
    authority, writable = TABLE[source]
    verdicts = {
        d: verdict(d, value="1", source=source, on=[field(d, value="0", source=source)]) for d in Dimension
    }
    assert len(verdicts) == 14
    assert AUTHORITY[source] == authority
    assert {d for d, said in verdicts.items() if said.startswith("applied")} == set(writable.split())
    assert {said for d, said in verdicts.items() if d not in writable.split()} <= {
        "rejected protected_dimension"
    }


@pytest.mark.parametrize(
    ("proposal", "expected"),
    [
        ({}, "applied established"),
        ({"on": [field()]}, "applied revised"),
        ({"on": [field()], "value": None}, "applied retracted"),
        ({"on": [field()], "value": "old"}, "no_change same_value"),
        ({"on": [field(half_life=60)], "value": "old"}, "applied revised"),
        ({"on": [field(source=Source.PRESENT_USER_EVENT)], "value": "old"}, "applied revised"),
        (
            {"on": [field(support=Support.SELF_ONLY)], "value": "old", "support": Support.USER_STATED},
            "applied revised",
        ),
        ({"value": None}, "no_change nothing_to_retract"),
        ({"kind": Kind.PREFERENCE}, "rejected protected_dimension"),
        ({"dimension": Dimension.WILL, "source": Source.INTERNAL_OBSERVATION}, "rejected follow_up_only"),
        ({"causes": ()}, "rejected no_cause"),
        ({"causes": (1, 99)}, "rejected no_cause"),
        ({"scope": "session:another"}, "rejected out_of_scope"),
        ({"on": [field()], "base_revision": 4}, "rejected stale_revision"),
        ({"key": " "}, "rejected invalid_key"),
        ({"key": "k" * 121}, "rejected invalid_key"),
        ({"value": " "}, "rejected invalid_value"),
        ({"value": "v" * 2000}, "applied established"),
        ({"value": "v" * 2001}, "rejected value_too_long"),
        ({"support": Support.UNRESOLVED, "scope": TURN}, "rejected unresolved_quote"),
    ],
)
def test_each_decision_has_its_reason(proposal, expected):
    assert verdict(**proposal) == expected


@pytest.mark.parametrize(
    ("dimension", "holder", "revision", "writer", "expected"),
    [
        ("attention", "tool_observation", COMMITTED + 1, "model_reasoning", "rejected outranked"),
        ("attention", "model_reasoning", COMMITTED + 1, "tool_observation", "applied revised"),
        ("attention", "tool_observation", COMMITTED, "retrieved_history", "applied revised"),
        ("goals", "validated_self_authorship", COMMITTED, "present_user_event", "rejected outranked"),
        ("goals", "present_user_event", COMMITTED, "present_user_event", "applied revised"),
        ("will", "internal_observation", COMMITTED + 1, "validated_self_authorship", "rejected outranked"),
        ("will", "internal_observation", COMMITTED, "validated_self_authorship", "applied revised"),
    ],
)
def test_a_field_stands_at_its_own_authority_until_it_is_committed(
    dimension, holder, revision, writer, expected
):
    held = field(Dimension(dimension), source=Source(holder), revision=revision)
    assert verdict(Dimension(dimension), source=Source(writer), on=[held]) == expected


@pytest.mark.parametrize("scope", [GLOBAL, SESSION])
@pytest.mark.parametrize(
    "correction",
    [{"on": [field(source=Source.SYSTEM)]}, {"removed": {Address(Dimension.GOALS, "k"): NOW}}],
)
def test_a_correction_yields_only_to_a_newer_user_statement(correction, scope):
    def said(support, when):
        return ruled(scope=scope, support=support, said_at=when, **correction)

    assert said(Support.USER_STATED, NOW + MINUTE).decision == "applied"
    assert said(Support.USER_STATED, NOW - MINUTE).reason == "owner_corrected"
    assert said(Support.TOOL_OBSERVED, NOW + MINUTE).reason == "owner_corrected"
    assert said(Support.SELF_ONLY, None).reason == "owner_corrected"


@pytest.mark.parametrize(
    ("kind", "support", "outside", "expected"),
    [
        ("belief", "user_stated", True, "applied established"),
        ("conclusion", "tool_observed", True, "applied established"),
        ("belief", "recalled", False, "demoted needs_evidence"),
        ("conclusion", "self_only", False, "demoted needs_evidence"),
        ("belief", "untrusted", True, "demoted untrusted_tool"),
        ("stance", "self_only", False, "applied established"),
        ("stance", "self_only", True, "demoted outside_content"),
        ("stance", "tool_observed", True, "demoted outside_content"),
        ("stance", "user_stated", True, "applied established"),
    ],
)
@pytest.mark.parametrize("scope", [GLOBAL, WORKSPACE])
def test_support_decides_whether_a_field_passes_the_session(kind, support, outside, expected, scope):
    conditions = Conditions(read_outside_content=outside)
    ruling = ruled(
        Dimension.BELIEFS, scope=scope, kind=Kind(kind), support=Support(support), conditions=conditions
    )
    passes = expected.startswith("applied")
    assert f"{ruling.decision} {ruling.reason}" == expected
    assert ruling.proposal.address.scope == (scope if passes else SESSION)
    assert ruling.proposal.provenance.promotable is passes


@pytest.mark.parametrize("kind", [Kind.BELIEF, Kind.STANCE])
def test_changing_a_belief_takes_evidence_whatever_kind_the_change_claims(kind):
    belief = field(Dimension.BELIEFS, kind=Kind.BELIEF, support=Support.USER_STATED)
    unsupported = {"kind": kind, "support": Support.SELF_ONLY, "on": [belief]}
    assert verdict(Dimension.BELIEFS, **unsupported) == "demoted needs_evidence"
    assert verdict(Dimension.BELIEFS, value=None, **unsupported) == "rejected unsupported_retraction"


def felt(target, on=()):
    return ruled(Dimension.AFFECT, value=target, source=Source.APPRAISAL_REDUCER, on=on)


def test_affect_moves_part_of_the_way_and_ignores_small_changes():
    half = field(Dimension.AFFECT, value="0.50", source=Source.APPRAISAL_REDUCER)
    assert (felt("1").reason, felt("1").proposal.value) == ("damped", "0.40")
    assert felt("-0.5", [half]).proposal.value == "0.10"
    assert (felt("0.6", [half]).decision, felt("0.6", [half]).reason) == ("no_change", "immaterial")
    assert {felt(bad).reason for bad in ("1.1", "nan", "glad")} == {"invalid_value"}


def test_affect_decays_to_neutral():
    glad = field(Dimension.AFFECT, value="0.80", half_life=felt("1").proposal.provenance.half_life)
    assert affect.level(glad, NOW + 30 * MINUTE) == pytest.approx(0.4)
    assert View.of(frame(glad), HERE, NOW + 99 * MINUTE).fields == (glad,)
    assert View.of(frame(glad), HERE, NOW + 100 * MINUTE).fields == ()


def test_a_narrower_scope_shadows_a_wider_one_only_inside_itself():
    fields = frame(*(field(value=scope, scope=scope) for scope in (SESSION, GLOBAL, WORKSPACE)))
    places = (HERE, Place(HERE.workspace, HERE.workspace), Place(HERE.workspace))
    seen = [[one.value for one in View.of(fields, place, NOW).fields] for place in places]
    assert seen == [[SESSION], [WORKSPACE], [GLOBAL]]


def test_a_mended_tool_becomes_sound_again():
    record = Record()
    for _ in range(500):
        record = record.after(False)
    assert not record.is_sound
    for _ in range(MEMORY):
        record = record.after(True)
    assert record.is_sound
    assert Record.of(field(value=str(record))) == record
