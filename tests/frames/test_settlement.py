from dataclasses import replace

import pytest
from django.utils import timezone

from agent.services.personas import create_persona
from frames.models import Event, EventKind, FieldVersion, Frame
from frames.rules import bounds
from frames.rules.promotion import Conditions
from frames.rules.values import Provenance
from frames.rules.vocabulary import Dimension, Keeping, Kind, Persistence, Source, Support
from frames.store import candidates, committed
from frames.store.candidates import HandleRefused
from kairo_core.ledger.book import ledger
from tests.frames.drafting import Draft, correct, faults, values


@pytest.fixture(autouse=True)
def the_ledger_replays(persona):
    yield
    assert faults(persona) == []


@pytest.mark.parametrize("spoil", ["forged", "foreign", "committed", "discarded"])
def test_a_bad_handle_is_refused(persona, user, spoil):
    draft = Draft(persona)
    match spoil:
        case "forged":
            draft.handle = replace(draft.handle, secret=Draft(persona).handle.secret)
        case "foreign":
            draft.persona = create_persona(user, slug="other", name="Other")
        case "committed":
            draft.commit()
        case "discarded":
            draft.discard()
    for use in (lambda: draft.write("k", "v"), draft.commit):
        with pytest.raises(HandleRefused):
            use()
    assert not Event.objects.exists()


def test_a_cause_must_be_an_event_of_this_persona(persona, user):
    other = (
        Draft(create_persona(user, slug="other", name="Other"))
        .write("a", "1")
        .write("b", "2")
        .write("c", "3")
    )
    draft = Draft(persona).write("a", "1")

    def citing(seq):
        origin = Provenance(Source.PRESENT_USER_EVENT, "test", timezone.now(), (seq,))
        later = Draft(persona).handle
        with ledger(persona) as book:
            proposal = later.draft(Dimension.GOALS, "k", "v", Persistence.GLOBAL, origin)
            return candidates.observe(
                book, later, [candidates.Observation(EventKind.TOOL_CALL, proposals=[proposal])]
            )[1][0].reason

    assert citing(max(other.handle.events)) == "no_cause"
    assert citing(max(draft.handle.events)) == "established"


def test_settlement_drops_the_request_and_merges_onto_the_newest_frame(persona):
    slow = Draft(persona).write("slow", "1").write("task", "1", persistence="turn")
    quick = Draft(persona).write("quick", "2").commit()
    assert slow.commit().frame.previous == quick.frame.revision
    assert values(persona) == {"slow": "1", "quick": "2"}


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("first", "winner", "reason"),
    [("tool_observation", "first", "higher_authority"), ("model_reasoning", "second", "later_cause")],
)
def test_a_conflict_has_one_winner_whoever_commits_first(persona, order, first, winner, reason):
    drafts = [Draft(persona).write("k", "first", "attention", source=first)]
    drafts.append(Draft(persona).write("k", "second", "attention", source="model_reasoning"))
    early, late = (draft.commit() for draft in drafts[::order])
    (conflict,) = late.rows(decision="conflict")
    assert values(persona) == {"k": winner}
    assert (conflict.reason, {conflict.value.body, winner}) == (reason, {"first", "second"})
    assert conflict.at >= early.frame.created_at


def test_retracting_a_field_that_has_gone_meanwhile_is_recorded(persona):
    Draft(persona).write("k", "v").commit()
    slow = Draft(persona).write("k", None)
    Draft(persona).write("k", None).commit()
    assert [row.reason for row in slow.commit().rows()] == [
        "retracted",
        "nothing_to_retract",
        "turn_accepted",
    ]


def test_taking_back_its_own_field_removes_nobody_elses(persona):
    slow = Draft(persona)
    Draft(persona).write("k", "theirs").commit()
    slow.write("k", "mine").write("k", None).commit()
    assert values(persona) == {"k": "theirs"}


@pytest.mark.parametrize("persistence", ["global", "session"])
@pytest.mark.parametrize("corrected", ["right", None])
def test_a_running_turn_neither_replaces_nor_shadows_a_correction(persona, persistence, corrected):
    slow = Draft(persona).write("k", "wrong again", persistence=persistence)
    Draft(persona).write("k", "wrong").commit()
    correct(persona, {"k": corrected})
    slow.commit()
    assert list(values(persona).values()) == ([corrected] if corrected else [])
    assert [row.reason for row in slow.rows(decision="conflict")] == ["higher_authority"]


def test_the_requests_own_fields_cost_the_stored_frame_nothing(persona, small_caps):
    correct(persona, dict.fromkeys("abcdef", "v"), "actions")
    draft = Draft(persona).write("task", "v", persistence="turn")
    assert len(draft.handle.overlay.fields) == 6
    draft.commit()
    assert set(values(persona)) == set("abcdef")


def test_an_eviction_is_dropped_when_another_commit_has_made_room(persona, small_caps):
    Draft(persona).write("a", "v").write("b", "v").write("c", "v").commit()
    slow = Draft(persona).write("d", "v")
    Draft(persona).write("c", None).commit()
    slow.commit()
    assert set(values(persona)) == set("abd")


def test_merges_are_bounded_and_each_eviction_has_one_row(persona, small_caps):
    Draft(persona).write("a", "v").write("b", "v").write("c", "v").commit()
    drafts = [Draft(persona).write(key, "v") for key in "de"]
    first, second = (draft.commit() for draft in drafts)
    assert set(values(persona)) == set("cde")
    assert [row.key.body for row in first.rows(decision="evicted")] == ["a"]
    assert FieldVersion.objects.get(delta__key__body="b").ended_by in second.rows(reason="durable_cap")


def test_a_bulk_correction_is_bounded_and_a_full_frame_can_be_revised(persona):
    correct(persona, {str(n): "a long value" for n in range(200)})
    correct(persona, {"199": "short"})
    assert (len(values(persona)), values(persona)["199"]) == (128, "short")


def test_a_correction_with_no_values_bounds_a_frame_that_was_copied_in(persona, monkeypatch):
    correct(persona, dict.fromkeys("abc", "v"))
    monkeypatch.setattr(bounds, "MAX_DURABLE", 2)
    correct(persona, {})
    assert set(values(persona)) == set("bc")


@pytest.mark.parametrize("own_session", [True, False])
def test_session_fields_expire_after_seven_idle_days_and_no_retry_revives_them(persona, wait, own_session):
    old = Draft(persona).write("k", "v", persistence="session").commit()
    wait(days=6)
    Draft(persona).commit()
    assert values(persona) == {"k": "v"}
    wait(days=2)
    turn = Draft(persona, old.place if own_session else None).commit()
    assert [row.reason for row in turn.rows(decision="evicted")] == ["session_idle"]
    assert turn.retry().commit().rows(reason="undone") == []
    assert values(persona) == {}


def test_a_session_that_settles_meanwhile_is_not_idle(persona, wait):
    old = Draft(persona).write("k", "v", persistence="session").commit()
    wait(days=6, hours=23)
    returning = Draft(persona, old.place)
    wait(hours=2)
    elsewhere = Draft(persona)
    assert not elsewhere.handle.overlay.fields
    returning.commit()
    elsewhere.commit()
    assert values(persona) == {"k": "v"}


def after_outside_content(draft):
    draft.handle = replace(draft.handle, conditions=Conditions(read_outside_content=True))
    return draft


def test_a_demotion_at_settlement_does_not_overwrite_the_turns_later_word(persona):
    unsupported = {"kind": Kind.GOAL, "support": Support.SELF_ONLY}
    draft = Draft(persona).write("k", "first", **unsupported)
    after_outside_content(draft.write("k", "last", persistence="session", **unsupported)).commit()
    assert values(persona) == {"k": "last"}


def test_a_change_made_at_settlement_reads_on_the_frame_that_it_merged_onto(persona):
    slow = Draft(persona).write("k", "v", kind=Kind.GOAL, support=Support.SELF_ONLY)
    slow.write("task", "v", persistence="turn")
    quick = Draft(persona).write("quick", "v").commit()
    (demotion,) = after_outside_content(slow).commit().rows(decision="demoted")
    seen = committed.described(persona, demotion.revision)
    assert (seen.status, seen.committed_revision) == ("provisional", quick.frame.revision)
    assert seen.fields == committed.described(persona).fields


def test_an_undo_yields_to_a_commit_that_overtakes_it(persona):
    Draft(persona).write("k", "first").commit()
    retry = Draft(persona).write("k", "second").commit().retry()
    Draft(persona).write("k", "theirs").commit()
    retry.write("k", "third").commit()
    retry.retry().commit()
    assert values(persona) == {"k": "theirs"}


def test_a_correction_that_an_undo_restored_beats_a_running_turn(persona):
    correct(persona, {"k": "right"})
    turn = Draft(persona).write("k", "said", support=Support.USER_STATED).commit()
    slow = Draft(persona).write("k", "guessed")
    turn.retry().commit()
    slow.commit()
    assert values(persona) == {"k": "right"}


def test_a_removal_by_the_owner_holds_again_once_the_turn_that_overrode_it_is_undone(persona):
    Draft(persona).write("k", "wrong").commit()
    correct(persona, {"k": None})
    turn = Draft(persona).write("k", "said", support=Support.USER_STATED).commit()
    assert turn.retry().write("k", "guessed").ruling.reason == "owner_corrected"


def test_an_undo_does_not_revive_what_the_owner_has_since_removed(persona):
    Draft(persona).write("k", "first").commit()
    retracting = Draft(persona).write("k", None).commit()
    again = Draft(persona, retracting.place).write("k", "second").commit()
    correct(persona, {"k": None})
    again.retry(retracting).commit()
    assert values(persona) == {}


def test_an_undo_brings_back_what_the_turn_crowded_out(persona, small_caps):
    Draft(persona).write("a", "v").write("b", "v").write("c", "v").commit()
    Draft(persona).write("d", "v").commit().retry().commit()
    assert set(values(persona)) == set("abc")


def test_retries_off_the_record_undo_like_any_other(persona):
    turn = Draft(persona, keeping=Keeping.AUTHORED).write("k", "first", support=Support.SELF_ONLY).commit()
    turn.retry().write("k", "second", support=Support.SELF_ONLY).commit().retry().commit()
    assert values(persona) == {}


@pytest.mark.parametrize(("rows", "damage"), [(Frame, {"digest": "0"}), (FieldVersion, {"until": 2})])
def test_replay_finds_a_stored_frame_that_was_changed(user, rows, damage):
    other = create_persona(user, slug="other", name="Other")
    Draft(other).write("k", "v").commit()
    rows.objects.update(**damage)
    assert "frame 2" in faults(other)[0]
