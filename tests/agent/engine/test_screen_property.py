"""After any sequence of steps, the state and the next prompt agree with a simple model of what the user sees."""

import os
import random
from dataclasses import dataclass
from itertools import count

import pytest

from tests.agent.truth import asked, bare_lines, beliefs, current, settle, words_of
from tests.model_server import authors, calls, says

# One is kept in the frame, and one in memory.
TOPICS = ("doctor", "dentist")
STEPS = 14


class NothingToChoose(Exception):
    pass


class Choices(random.Random):
    def choice(self, options):
        if not options:
            raise NothingToChoose
        return super().choice(options)


@dataclass(eq=False)
class Fact:
    topic: str
    name: str
    said: "Said | None" = None
    forgotten: bool = False

    @property
    def words(self):
        return f"My {self.topic} is {self.name}."


@dataclass(eq=False)
class Said:
    """A message with one answer to it."""

    session: str
    parent: "Said | None"
    fact: Fact
    turn: dict

    def path(self):
        return [*(self.parent.path() if self.parent else ()), self]


class Screen:
    """Of the facts on a topic, the last that is on screen holds, unless it was forgotten."""

    def __init__(self, chat, chance):
        self.chat, self.chance, self.numbers = chat, chance, count(1001)
        self.leaves, self.said = {}, []
        # What was kept, in order. A fact with no message is the owner's, and always on screen.
        self.kept = []

    @property
    def shown(self):
        return [said for leaf in self.leaves.values() for said in leaf.path()]

    def latest(self, topic):
        on_screen = [fact for fact in self.kept if fact.topic == topic and fact.said in (None, *self.shown)]
        return on_screen[-1] if on_screen else None

    def holding(self):
        return [fact for topic in TOPICS if (fact := self.latest(topic)) and not fact.forgotten]

    def fact(self, topic=None):
        return Fact(topic or self.chance.choice(TOPICS), f"Zed{next(self.numbers)}")

    def answer(self, path, fact, parent, session, keeps=True, **body):
        keep = {
            "doctor": authors("belief", "doctor", fact.name, fact.words),
            "dentist": calls("remember", text=fact.words, quote=fact.words, attribute="dentist"),
        }
        before = len(self.chat.model.requests)
        self.chat.model.script(*[keep[fact.topic]] * keeps, says(f"So your {fact.topic} is {fact.name}."))
        turn = self.chat.post(path, **body)
        assert turn["status"] == "accepted"
        fact.said = self.leaves[session] = Said(session, parent, fact, turn)
        self.said.append(fact.said)
        self.kept += [fact] * keeps
        self.check_prompt(words_of(self.chat.model.requests[before]), but=fact.name, marks=False)

    def say(self):
        session = self.chance.choice([*self.leaves, None]) or self.chat.session()
        fact = self.fact()
        self.answer(f"sessions/{session}/turns/", fact, self.leaves.get(session), session, text=fact.words)

    def edit(self):
        old, fact = self.chance.choice(self.shown), self.fact()
        self.answer(f"turns/{old.turn['id']}/edit/", fact, old.parent, old.session, text=fact.words)

    def regenerate(self):
        old = self.chance.choice([said for said in self.shown if not self.is_owners_concern(said.fact.name)])
        self.answer(
            f"turns/{old.turn['id']}/regenerate/",
            Fact(old.fact.topic, old.fact.name),
            old.parent,
            old.session,
            keeps=False,
        )

    def switch(self):
        ends = [said for said in self.said if not any(other.parent is said for other in self.said)]
        wanted = self.chance.choice(
            [said for said in ends if said not in self.shown and said.session in self.leaves]
        )
        self.chat.post(f"messages/{wanted.turn['answer_id']}/activate/")
        self.leaves[wanted.session] = wanted

    def delete(self):
        session = self.chance.choice(
            [
                each
                for each in self.leaves
                if not any(
                    self.is_owners_concern(said.fact.name) for said in self.said if said.session == each
                )
            ]
        )
        assert self.chat.api.delete(self.chat.url(f"sessions/{session}/")).status_code < 300
        del self.leaves[session]

    def correct(self):
        fact = self.fact("doctor")
        self.chat.post(
            "~/frame/corrections/", dimension="beliefs", key="doctor", value=fact.name, reason="Wrong."
        )
        self.kept.append(fact)

    def forget(self):
        fact = self.chance.choice(self.holding())
        self.chat.post(f"memories/{self.memory_of(fact)}/forget/")
        self.settle_as_the_owners(fact, forgotten=True)

    def recover(self):
        fact = self.chance.choice(
            [fact for topic in TOPICS if (fact := self.latest(topic)) and fact.forgotten]
        )
        self.chat.post(f"memories/{self.memory_of(fact)}/recover/")
        self.settle_as_the_owners(fact, forgotten=False)

    def settle_as_the_owners(self, fact, *, forgotten):
        """In the frame, either is a correction, which no branch takes back."""
        for same in self.kept:
            same.forgotten = forgotten if same.name == fact.name else same.forgotten
        if fact.topic == "doctor":
            self.kept.append(Fact(fact.topic, fact.name, None, forgotten))

    def is_owners_concern(self, name):
        return any(fact.name == name and (fact.forgotten or fact.said is None) for fact in self.kept)

    def memory_of(self, fact):
        kind = "belief" if fact.topic == "doctor" else "note"
        return next(
            each["id"] for each in self.chat.rows("~/memories/", kind=kind) if fact.name in each["text"]
        )

    def check(self, taken):
        """pytest shows `taken` with a failure."""
        holding = {fact.topic: fact for fact in self.holding()}
        assert beliefs(self.chat) == {
            topic: fact.name for topic, fact in holding.items() if topic == "doctor"
        }
        assert current(self.chat, "note") == [
            fact.words for topic, fact in holding.items() if topic == "dentist"
        ]
        topic = self.chance.choice(TOPICS)
        prompt = asked(
            self.chat, self.chance.choice((f"Who is my {topic}?", f"What did I tell you about my {topic}?"))
        )
        assert [fact.name for fact in holding.values() if fact.name not in prompt] == []
        self.check_prompt(prompt)

    def check_prompt(self, prompt, but="", marks=True):
        on_screen = {said.fact.name for said in self.shown} | {
            fact.name for fact in self.kept if fact.said is None
        }
        forgotten = {fact.name for fact in self.kept if fact.forgotten}
        hidden = ({said.fact.name for said in self.said} - on_screen | forgotten) - {but}
        assert [name for name in hidden if name in prompt] == []
        for fact in self.holding() if marks else ():
            earlier = {
                old.name for old in self.kept if old.topic == fact.topic and old.said in (None, *self.shown)
            }
            assert [
                line for name in earlier - {fact.name} for line in bare_lines(prompt, name, fact.name)
            ] == []


STEP_NAMES = (
    "say",
    "say",
    "say",
    "edit",
    "regenerate",
    "switch",
    "switch",
    "correct",
    "forget",
    "recover",
    "recover",
    "delete",
)


@pytest.mark.parametrize("seed", range(int(os.environ.get("FUZZ_EXAMPLES", "6"))))
def test_state_and_prompt_agree_with_the_screen(idle_chat, seed):
    screen, taken = Screen(idle_chat, Choices(seed)), []
    while len(taken) < STEPS:
        step = screen.chance.choice(STEP_NAMES)
        try:
            getattr(screen, step)()
        except NothingToChoose:
            continue
        taken.append(step)
        settle()
        screen.check(taken)
    assert idle_chat.faults() == []
    assert len(set(taken)) >= 4
