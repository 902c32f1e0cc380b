from datetime import timedelta

from frames.rules.bounds import bound
from frames.rules.vocabulary import Dimension, Source
from tests.frames.making import NOW, SESSION, TURN, field, frame


def many(count, dimension, first=10, **more):
    return [field(dimension, f"{dimension} {n}", revision=first + n, **more) for n in range(count)]


def evicted(*fields, idle=()):
    return {gone.address.key: reason for gone, reason in bound(frame(*fields), NOW, idle)}


def test_a_frame_at_every_cap_loses_nothing():
    full = [*many(128, Dimension.GOALS), *many(12, Dimension.ACTIVE_MEMORIES), *many(52, Dimension.ACTIONS)]
    assert evicted(*full) == {}


def test_past_each_cap_the_oldest_goes():
    over = [*many(129, Dimension.GOALS), *many(13, Dimension.ACTIVE_MEMORIES), *many(53, Dimension.ACTIONS)]
    assert evicted(*over) == {
        "goals 0": "durable_cap",
        "active_memories 0": "active_memory_cap",
        "actions 0": "field_cap",
    }


def test_identity_will_and_corrections_outlast_newer_fields_and_session_fields_go_first():
    old = [field(Dimension.IDENTITY, "i"), field(Dimension.WILL, "w"), field(key="o", source=Source.SYSTEM)]
    newest = field(key="for the session", scope=SESSION, revision=999)
    assert set(evicted(*old, *many(126, Dimension.GOALS), newest)) == {"for the session", "goals 0"}


def test_attention_and_affect_have_room_in_a_full_frame():
    old = [field(d, d, source=Source.APPRAISAL_REDUCER) for d in (Dimension.ATTENTION, Dimension.AFFECT)]
    full = [*many(128, Dimension.GOALS), *many(64, Dimension.ACTIONS, source=Source.TOOL_OBSERVATION)]
    assert set(evicted(*old, *full)) == {"actions 0", "actions 1"}


def test_the_foreground_task_pushes_out_no_durable_field():
    assert evicted(*many(128, Dimension.GOALS), field(scope=TURN, revision=999)) == {}


def test_a_restored_field_keeps_its_age():
    restored = field(key="restored", revision=999, restores=1)
    assert set(evicted(*many(128, Dimension.GOALS), restored)) == {"restored"}


def test_decayed_fields_and_those_of_idle_sessions_go():
    faded = field(key="faded", half_life=60, at=NOW - timedelta(minutes=4))
    fields = [faded, field(key="idle", scope=SESSION), field(key="kept", half_life=60)]
    assert evicted(*fields, idle={SESSION}) == {"faded": "decayed", "idle": "session_idle"}
