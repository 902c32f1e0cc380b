"""The scripted session. Its words are passages of Python's own reference, which mixes prose and code."""

import random
from pydoc_data.topics import topics

from agent.engine.actions import await_turn, start_turn
from agent.models import Call, Turn
from agent.services.accounts.users import add_user
from agent.services.deliveries.worker import drain
from agent.sessions.actions import open_session
from tests.model_server import ModelServer, authors, says

QUESTION_WORDS, ANSWER_WORDS = (20, 120), (60, 240)
AUTHORS_EVERY = 10
WORDS = " ".join(topics[name] for name in sorted(topics)).split()


def converse(model: ModelServer, turns: int, seed: int) -> list[Call]:
    """The outbox is drained after each turn, so what leaves the history comes back by recall."""
    chance = random.Random(seed)
    session = open_session(add_user("reader").personas.get())
    for number in range(1, turns + 1):
        question = f"What does this mean? {_passage(chance, QUESTION_WORDS)}"
        if number % AUTHORS_EVERY == 0:
            model.script(authors("preference", f"topic {number}", _passage(chance, (8, 16))))
        model.script(says(_passage(chance, ANSWER_WORDS)))
        turn = await_turn(start_turn(session, question))
        if turn.status != Turn.Status.ACCEPTED:
            raise SystemExit(f"Turn {number} failed: {turn.error}")
        drain()
    return list(Call.objects.select_related("turn").order_by("seq"))


def _passage(chance: random.Random, lengths: tuple[int, int]) -> str:
    length = chance.randint(*lengths)
    start = chance.randrange(len(WORDS) - length)
    return " ".join(WORDS[start : start + length])
