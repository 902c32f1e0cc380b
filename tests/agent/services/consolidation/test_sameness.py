"""A pattern never makes two facts one, cuts one short, or replaces one."""

import pytest

from agent.services.memories.decisions import forget_memory, revise_memory
from memory.consolidation.prompt_lines import gist
from memory.consolidation.sentences import sentences
from memory.models import Actor, Memory
from memory.records.actions import record
from memory.records.drafts import Draft
from tests.agent.services.consolidation.minding import ago, fact, hear

TWINS = [
    ("tablets are taken before breakfast", "tablets are taken after breakfast"),
    ("blood group is B+", "blood group is B-"),
    ("password is AbC!", "password is abc"),
    ("password is abc!", "password is abc"),
    ("password is abc", "password is abc!"),
    ("aunt owes Tom", "aunt is owed by Tom"),
]


def told(words, **labels):
    return fact(f"My {words}", f"The user's {words}", **labels)


def kept_at_once(persona, message, text, **details):
    origin = hear(persona, message, at := ago(1))
    draft = Draft(
        kind="note", text=text, details={"quote": message, **details}, said_at=at, derived_from=[origin]
    )
    return record(persona, draft, Actor.PERSONA).memory


@pytest.mark.parametrize("twins", TWINS)
@pytest.mark.parametrize("attribute", ["", "morning dose"])
def test_a_small_difference_is_a_different_fact(mind, persona, twins, attribute):
    for words in twins:
        hear(persona, f"My {words}")
        mind.process({"facts": [told(words, attribute=attribute)]})
    assert mind.notes == sorted(f"The user's {words}" for words in (twins[1:] if attribute else twins))


@pytest.mark.parametrize("twins", TWINS)
def test_near_twins_in_one_batch_each_cite_their_own_message(mind, persona, twins):
    said = [[hear(persona, f"My {words}")] for words in twins]
    mind.process({"facts": [told(words) for words in twins]})
    assert [note.derived_from for note in Memory.objects.filter(kind="note").order_by("pk")] == said


def test_forgetting_a_fact_does_not_keep_out_its_near_twin(mind):
    mind.learn("My password is AbC!", "The user's password is AbC!", ago(2))
    forget_memory(Memory.objects.get(kind="note"))
    mind.learn("My password is abc", "The user's password is abc.", ago(9), imported=True)
    assert mind.notes == ["The user's password is abc."]


@pytest.mark.parametrize("name", ["Will", "So", "An"])
def test_a_person_whose_name_is_a_common_word_is_not_the_user(mind, name):
    mind.learn("I live in Oslo", "The user lives in Oslo.", ago(1), attribute="home city", subject="the user")
    mind.learn(f"{name} lives in Rome", f"{name} lives in Rome.", attribute="home city", subject=name)
    assert set(mind.notes) == {"The user lives in Oslo.", f"{name} lives in Rome."}


@pytest.mark.parametrize("corrected", [False, True])
@pytest.mark.parametrize(
    ("message", "first", "second"),
    [
        ("Tom and Ana are allergic to nuts", "Tom is allergic to nuts.", "Ana is allergic to nuts."),
        ("I have a dog and a cat", "The user has a dog.", "The user has a cat."),
        (
            "I stretch before and after runs",
            "The user stretches before runs.",
            "The user stretches after runs.",
        ),
    ],
)
def test_a_quote_that_gave_one_fact_can_give_another(mind, persona, message, first, second, corrected):
    note = kept_at_once(persona, message, first)
    held = revise_memory(note, "That was a mistake.").text if corrected else first
    mind.process({"facts": [fact(message, first), fact(message, second)]})
    assert mind.notes == sorted([held, second])


def test_the_same_words_about_something_else_are_another_fact(mind, persona):
    for thing in ("car", "bike"):
        hear(persona, f"I got a {thing}. It is bright blue.")
        mind.process({"facts": [fact("It is bright blue.", f"The user's {thing} is bright blue.")]})
    assert mind.notes == ["The user's bike is bright blue.", "The user's car is bright blue."]


def test_two_speakers_of_the_same_words_each_have_their_own_fact(mind, persona):
    said = {name: [hear(persona, "I live in Lima", speaker=name)] for name in ("Ana", "Bo")}
    mind.process({"facts": [fact("I live in Lima", f"{name} lives in Lima.") for name in said]})
    assert {note.details["subject"]: note.derived_from for note in Memory.objects.filter(kind="note")} == said


def test_a_fact_about_one_person_does_not_replace_one_about_another(mind):
    mind.learn("Tom lives in Oslo", "Tom lives in Oslo.", ago(1), subject="Tom")
    mind.learn("Ana lives in Oslo", "Ana lives in Oslo.", subject="Ana", replaces=2)
    assert "[2]" in mind.prompts[1]
    assert mind.notes == ["Ana lives in Oslo.", "Tom lives in Oslo."]


def test_an_attribute_with_two_values_in_one_message_replaces_nothing(mind, persona):
    hear(persona, said := "Ich vertrage keine Nüsse und keine Milch")
    found = [
        fact(said, f"Der Nutzer verträgt keine {food}.", attribute="Allergie") for food in ("Nüsse", "Milch")
    ]
    mind.process({"facts": found})
    assert len(mind.notes) == 2


@pytest.mark.parametrize(
    "parts",
    [
        ["My doctor is Dr. Patel.", "She is kind."],
        ["I take 5 mg. of warfarin.", "Any tips?"],
        ["I take 5 mg. Warfarin daily."],
        ["I take 5 mg.", "What can I eat?"],
        ["I see Dr. So at 3 p.m. Mondays, with J. Smith."],
        ["i see dr. patel for approx. an hour.", "any tips?"],
        ["My password is AbC! with no space."],
        ["I take 5 mg\nof warfarin.", "I am allergic to:\n- nuts\n- milk", "I live in Oslo"],
        ["我住在东京。", "你呢？"],
    ],
)
def test_a_sentence_is_not_cut_short(parts):
    assert sentences("\n".join(parts)) == parts
    if not any("\n" in part for part in parts):
        assert sentences(" ".join(parts)) == parts


def test_a_small_model_is_offered_only_whole_sentences(mind, persona):
    mind.small = True
    whole = ["My doctor is Dr. Patel.", "I take 5 mg. of warfarin."]
    hear(persona, " ".join([*whole, "I can eat " + "rice, " * 200 + "but only when it is cold."]))
    mind.process()
    assert mind.schemas[0]["properties"]["facts"]["items"]["properties"]["quote"]["enum"] == whole


def test_a_long_message_is_shortened_at_the_end_of_a_sentence():
    assert gist("I swim. I eat nuts of every sort and size, except for the peanut.", 12) == "I swim."
