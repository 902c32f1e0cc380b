import pytest

from memory.models import Actor, Suggestion
from memory.records.drafts import Draft
from memory.records.suggestions import decide, suggest
from tests.memory.stack import ago

DIFFERENT = [
    ({"text": "The password is AbC!"}, {"text": "The password is abc"}),
    ({"text": "Likes Polish"}, {"text": "Likes polish"}),
    ({"text": "Tom is coming?"}, {"text": "Tom is coming."}),
    ({"text": "Allergic to nuts"}, {"text": "Allergic to nuts", "subject": "Ana"}),
    ({"text": "Allergic to nuts", "subject": "Tom"}, {"text": "Allergic to nuts", "subject": "Ana"}),
]


@pytest.mark.parametrize("pair", DIFFERENT)
def test_facts_that_differ_at_all_both_stay(stack, pair):
    for given in pair:
        stack.add("note", **given)
    assert stack.current("note") == [given["text"] for given in pair]


@pytest.mark.parametrize("pair", DIFFERENT)
def test_dismissing_a_suggestion_dismisses_no_other(stack, pair):
    first, second = (
        Draft(kind="belief", text=given["text"], details={"subject": given.get("subject", "")})
        for given in pair
    )
    decide(suggest(stack.persona, first), Actor.OWNER, accept=False)
    assert suggest(stack.persona, second).status == Suggestion.Status.PENDING
    assert suggest(stack.persona, first).status == Suggestion.Status.DISMISSED


def test_words_that_name_their_subject_are_one_fact_with_or_without_the_label(stack):
    stack.add("note", "Ana is allergic to nuts.")
    assert stack.record("note", "Ana is  allergic to nuts", subject="Ana").outcome == "reinforced"


def test_playbooks_of_one_name_for_different_troubles_both_stay(stack):
    for trigger in ("boiler lockout", "no network"):
        stack.add("playbook", "Restart it", triggers=[trigger])
    assert len(stack.current("playbook")) == 2


def current_after(stack, first, second):
    stack.add("note", "The first", said_at=ago(1), **first)
    stack.add("note", "The second", **second)
    return stack.current("note")


@pytest.mark.parametrize(
    "attribute", ["allergy", "Food allergies", "fact", "personal_info", "pet name", "password", "favourite"]
)
def test_a_vague_attribute_replaces_nothing(stack, attribute):
    assert current_after(stack, *[{"attribute": attribute}] * 2) == ["The first", "The second"]


@pytest.mark.parametrize(
    "attribute", ["name", "employer", "phone number", "favourite food", "taste for sushi", "Wohnort", "住所"]
)
def test_a_definite_attribute_replaces(stack, attribute):
    assert current_after(stack, *[{"attribute": attribute}] * 2) == ["The second"]


@pytest.mark.parametrize(
    "labels",
    [
        ({"subject": "she", "attribute": "home"},) * 2,
        ({"subject": "J.R.", "attribute": "home"}, {"subject": "Jr", "attribute": "home"}),
        ({"subject": "AC/DC", "attribute": "singer"}, {"subject": "AC", "attribute": "DC/singer"}),
    ],
)
def test_subjects_that_may_be_two_do_not_compete(stack, labels):
    assert current_after(stack, *labels) == ["The first", "The second"]
