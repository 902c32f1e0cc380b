"""Two sessions reach an early and a late turn, each in its own installation, and are then timed turn about."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice
from statistics import median

from benchmarks.overhead.race import Exchange, Times, kairo_turn, spread
from benchmarks.serving import User, bytes_in, installation, token_of
from tests.model_server import ModelServer
from tests.site.installation import Installation

# Turns on either side of the one that a figure is named for.
AROUND = 50


class Conversation:
    def __init__(self, kairo: Installation, model: ModelServer, *, self_model: bool) -> None:
        token = token_of(kairo, "reader")
        self.kairo, self.model, self.empty = kairo, model, bytes_in(kairo.home)
        self.server, self.user = kairo.serve(), User(kairo.url, token)
        self.user.call("personas/kairo/", "PATCH", always_self_model=self_model)
        self.session = self.user.call("sessions/", persona="kairo")["id"]
        self.times = Times()

    def talk(self, exchanges: Iterable[Exchange]) -> None:
        for exchange in exchanges:
            kairo_turn(self.user, self.session, self.model, exchange, self.times)

    def timed(self) -> Times:
        return Times(self.times.to_model[-2 * AROUND :], self.times.whole[-2 * AROUND :])

    def end(self) -> str:
        artifacts = self.user.call(f"personas/kairo/artifacts/?limit={2 * AROUND}")["results"]
        size = median(len(json.dumps(artifact["content"])) for artifact in artifacts)
        self.server.terminate()
        self.server.wait()
        stored, timed = (bytes_in(self.kairo.home) - self.empty) / len(self.times.whole) / 1000, self.timed()
        return (
            f"{spread(timed.to_model)} ms to the model, {spread(timed.whole)} in all, {stored:.1f} kB a turn, "
            f"artifacts of {size:.0f} bytes up to depth {artifacts[0]['depth']}"
        )


def compare(
    model: ModelServer, exchanges: Iterator[Exchange], early: int, late: int, *, self_model: bool
) -> None:
    with installation(model.url) as one, installation(model.url) as other:
        conversations = {}
        for turn, kairo in ((late, one), (early, other)):
            conversations[turn] = conversation = Conversation(kairo, model, self_model=self_model)
            conversation.talk(islice(exchanges, turn - AROUND))
            conversation.user.hang_up()
        for exchange in islice(exchanges, 2 * AROUND):
            for conversation in conversations.values():
                conversation.talk([exchange])
        for turn, conversation in conversations.items():
            print(f"Turn {turn}: {conversation.end()}")
        ratio = median(conversations[late].timed().whole) / median(conversations[early].timed().whole)
        print(f"Ratio: {ratio:.2f}")
