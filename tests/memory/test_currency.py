"""Which lines tell a fact that was forgotten or overtaken, and which only share words with it."""

import pytest

from memory.currency import Currency, Line, Voice
from memory.currency.taken import How, Taken, TakenBack, taken_back
from memory.models import Actor
from memory.records.forgetting import forget
from tests.memory.stack import Stack, ago

PERSON, ANSWER, RECORD = Voice.PERSON, Voice.RETELLING, Voice.RECORD


def line(text, voice, asked=""):
    return Line(f"ref:{text}", text, voice, ago(1), asked=asked)


def without(fact, quote=""):
    return Currency(TakenBack([Taken(How.FORGOTTEN, line(fact, RECORD), quote)]))


def after(old, new):
    return Currency(TakenBack([Taken(How.OVERTAKEN, line(old, RECORD), successor=line(new, RECORD))]))


@pytest.mark.parametrize(
    ("fact", "telling"),
    [
        ("Lives in Leeds", line("Oh, I still live in Leeds.", PERSON)),
        ("The user lives in Leeds.", line("I'm living in Leeds now.", PERSON)),
        ("Tom is allergic to nuts.", line("Please remember Tom is allergic to nuts", PERSON)),
        ("v1.2 is broken", line("v1.2 is broken again", PERSON)),
        ("Ich wohne in Köln", line("Übrigens ich wohne in Köln", PERSON)),
        ("我对花生过敏", line("请记住我对花生过敏。", PERSON)),
        ("My bike lock opens with 4417.", line("Try 4417.", ANSWER, "What is my combination?")),
        ("I live in Leeds.", line("Leeds is a fine city.", ANSWER, "I live in Leeds.")),
        ("The user has diabetes.", line("Given your diabetes, go easy on cake and juice.", ANSWER)),
        ("The user has diabetes.", line("Diabetes.", ANSWER, "What condition do I have?")),
        ("My sister Ines is allergic to nuts.", line("Ines must avoid nuts.", ANSWER)),
    ],
)
def test_what_tells_a_forgotten_fact_is_left_out(fact, telling):
    assert without(fact).shown(telling) is None


@pytest.mark.parametrize(
    ("fact", "quote", "other"),
    [
        ("Lives in Leeds", "", line("Ana lives in Leeds.", RECORD)),
        ("Lives in Leeds", "", line("She lives in Leeds.", PERSON)),
        ("home: Porto", "Porto", line("Porto has the best bridges.", PERSON)),
        ("home: Porto", "live in Porto", line("My parents live in Porto.", RECORD)),
        ("home: Porto", "", line("sister's home: Porto", RECORD)),
        ("Tom is allergic to nuts.", "allergic to nuts", line("Ana is allergic to nuts.", RECORD)),
        ("Takes tablets before breakfast.", "", line("Takes tablets after breakfast.", RECORD)),
        ("Sees the dentist on 2025-03-14.", "", line("Flies to Rome on 2025-03-14.", RECORD)),
        ("Earns 120000 a year.", "", line("The town has 120000 people.", ANSWER)),
        ("The user has a dog.", "", line("Dogs descend from grey wolves.", ANSWER, "Name a tame animal.")),
        ("I like tea.", "", line("Tea, like coffee, has caffeine in it.", ANSWER)),
        ("My sister Ines is allergic to nuts.", "", line("Your sister Ines plays the cello.", ANSWER)),
    ],
)
def test_what_only_shares_words_with_it_stays(fact, quote, other):
    assert without(fact, quote).shown(other) == other.text


@pytest.mark.parametrize(
    ("old", "new", "echo"),
    [
        ("I work at Initech.", "I no longer work at Initech.", "You work at Initech."),
        ("I am not vegetarian.", "I am vegetarian.", "You are not vegetarian."),
        ("The blood group is B+.", "The blood group is B-.", "Your blood group is B+."),
        ("我住在北京", "我住在上海", "你住在北京。"),
    ],
)
def test_an_echo_is_marked_however_little_the_fact_changed(old, new, echo):
    assert after(old, new).shown(line(echo, ANSWER)) == f"{echo} [Later: {new}]"


def test_only_the_paragraph_that_was_overtaken_is_marked():
    said = line("I live in Leeds.\nI swim in the lake.", PERSON)
    assert after("I live in Leeds.", "Moved to York.").shown(said).splitlines() == [
        "I live in Leeds. [Later: Moved to York.]",
        "I swim in the lake.",
    ]


def test_a_line_is_not_compared_with_the_many_facts_that_only_share_common_words():
    known = TakenBack(
        [Taken(How.FORGOTTEN, line(f"Keeps box {n} on shelf {n}a.", RECORD)) for n in range(500)]
    )
    near = known.near(line("You keep box 77 on a shelf.", ANSWER))
    assert [fact.line.text for fact in near] == ["Keeps box 77 on shelf 77a."]


def test_what_is_known_outlasts_a_change_that_takes_nothing_back(persona):
    stack = Stack(persona)
    forget(stack.add("note", "Keeps bees."), Actor.OWNER)
    known = taken_back(persona, 1)
    sails = stack.add("note", "Sails.")
    assert taken_back(persona, 2) is known
    forget(sails, Actor.OWNER)
    assert len(taken_back(persona, 3).facts) == 2
