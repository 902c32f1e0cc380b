import pytest
from django.forms import model_to_dict
from django.utils import timezone

from kairo_core.errors import Conflict
from memory.models import Actor
from memory.records.actions import revise
from memory.records.forgetting import candidates, forget, note_access, protect, recover, salience
from tests.memory.stack import ago, fresh

OWNER, PERSONA = Actor.OWNER, Actor.PERSONA
MONTH = {"scope": "month", "start": "2020-01-01", "end": "2020-01-31"}


def test_salience_has_a_true_half_life_for_each_type_of_goal(stack):
    for sort, days in {"task": 30, "exploration": 30, "aspiration": 180, "commitment": 365}.items():
        goal = stack.add("goal", sort, type=sort, protected=False, confidence=1)
        assert [salience(goal, ago(-lives * days)) for lives in (0, 1, 2)] == pytest.approx(
            [1, 0.5, 0.25], 1e-3
        )


def test_what_is_protected_by_default_never_decays(stack):
    kept = [stack.add(kind, "Kept") for kind in ("value", "drive")] + [stack.add("summary", "Kept", **MONTH)]
    kept += [stack.add("goal", sort, type=sort) for sort in ("aspiration", "commitment")]
    others = [stack.add(kind, "Not kept") for kind in ("goal", "belief", "episode", "note")]
    assert [memory.protected for memory in kept + others] == [True] * 5 + [False] * 4
    assert {salience(memory, ago(-7000)) for memory in kept} == {0.8}


def test_use_never_lowers_salience_and_one_use_counts_once(stack):
    note, now = stack.add("note", "The stopcock is under the sink", said_at=ago(100)), timezone.now()
    seen = [salience(note, now)]
    for at in (ago(50), ago(70), now, now):
        note_access(stack.persona, [note.uid], at)
        seen.append(salience(fresh(note), now))
    assert seen == sorted(seen)
    assert (seen[0] < 0.1, seen[-1] > 1, fresh(note).times_accessed) == (True, True, 2)


def test_candidates_are_the_faintest_and_nothing_is_forgotten_by_itself(stack, say):
    say("Long ago", at=ago(999))
    for text, days in (("Recent", 5), ("Faint", 200), ("Faintest", 400), ("Used", 500)):
        used = stack.add("note", text, said_at=ago(days))
    note_access(stack.persona, [used.uid], timezone.now())
    protect(stack.add("note", "Protected", said_at=ago(999)), OWNER)
    stack.add("journal", "Private", said_at=ago(999))
    assert [fading.memory.text for fading in candidates(stack.all, 10)] == ["Faintest", "Faint"]
    assert len(candidates(stack.all, 1)) == 1
    assert not stack.all.exclude(forgotten_at=None).exists()


def test_recovery_restores_a_memory_fully_and_the_record_says_who_decided(stack):
    note = stack.add("note", "The key is under the heron", said_at=ago(9), access_grants=["*"])
    before = (model_to_dict(fresh(note)), fresh(note).footing)
    assert forget(forget(note, PERSONA), PERSONA).forgotten_by == "persona"
    assert stack.recalled("heron") == set()
    recover(recover(note, OWNER), OWNER)
    assert (model_to_dict(fresh(note)), fresh(note).footing) == before
    assert stack.recalled("heron") == {note.text}
    decisions = list(note.changes.order_by("pk").values_list("action", "by"))
    assert decisions == [("forgotten", "persona"), ("recovered", "owner")]


def test_only_the_owner_forgets_a_protected_memory_outright(stack):
    value = stack.add("value", "Be kind")
    with pytest.raises(Conflict, match="protected"):
        forget(value, PERSONA)
    assert forget(value, OWNER).forgotten_at


def test_forgetting_a_corrected_fact_forgets_the_message_that_it_was_quoted_from(stack, say):
    said, other = say("My locker code is 4411", "Lockers are handy")
    fact = revise(stack.add("note", "Locker code 441", derived_from=[said.origin]), OWNER, "Locker code 4411")
    forget(fact, OWNER)
    assert stack.current("raw") == [other.text]
    recover(fact, OWNER)
    assert stack.recalled("4411") == {said.text, fact.text}


@pytest.mark.parametrize("order", [1, -1])
def test_a_message_stays_forgotten_while_any_fact_from_it_is(stack, say, order):
    (said,) = say("I have a dog and a debt")
    facts = [stack.add("note", text, derived_from=[said.origin]) for text in ("Has a dog", "Has a debt")]
    first, second = [forget(fact, OWNER) for fact in facts][::order]
    recover(first, OWNER)
    assert stack.current("raw") == []
    recover(second, OWNER)
    assert stack.current("raw") == [said.text]


def test_a_message_that_was_forgotten_by_itself_is_not_recovered_with_a_fact(stack, say):
    (said,) = say("I have a dog")
    forget(stack.all.get(), OWNER)
    recover(forget(stack.add("note", "Has a dog", derived_from=[said.origin]), OWNER), OWNER)
    assert stack.current("raw") == []


@pytest.mark.parametrize(("text", "attribute"), [("Lives in Rome", "home"), ("Lives in Oslo", "")])
def test_a_fact_is_not_recovered_over_what_was_said_since(stack, text, attribute):
    old = forget(stack.add("note", "Lives in Oslo", attribute=attribute), OWNER)
    new = stack.add("note", text, attribute=attribute)
    with pytest.raises(Conflict, match="A later memory"):
        recover(old, OWNER)
    assert (bool(fresh(old).forgotten_at), stack.current("note")) == (True, [new.text])
