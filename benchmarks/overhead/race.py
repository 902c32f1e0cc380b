"""Kairo and the peer answer the same messages, turn about, so that a busy machine slows both."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import median, quantiles

from benchmarks.peers.process import Contender
from benchmarks.serving import User
from tests.model_server import ModelServer, says

Exchange = tuple[str, str]


@dataclass
class Times:
    """In milliseconds, one for each turn."""

    to_model: list[float] = field(default_factory=list)
    whole: list[float] = field(default_factory=list)


def spread(times: Sequence[float]) -> str:
    return f"{median(times):.1f} / {quantiles(times, n=20)[-1]:.1f}"


def kairo_turn(user: User, session: str, model: ModelServer, exchange: Exchange, times: Times) -> None:
    """The outbox is left to finish afterwards, as it would while a person reads the answer."""
    _script(model, exchange)
    began = time.monotonic()
    user.say(session, exchange[0])
    times.whole.append(1000 * (time.monotonic() - began))
    times.to_model.append(1000 * (model.last_arrival - began))
    user.settle()


def peer_turn(peer: Contender, model: ModelServer, exchange: Exchange, times: Times) -> float:
    """Returns the turn's CPU time."""
    _script(model, exchange)
    began, wall_ms, cpu_ms = peer.call("say", text=exchange[0])
    times.whole.append(wall_ms)
    times.to_model.append(1000 * (model.last_arrival - began))
    return cpu_ms


def _script(model: ModelServer, exchange: Exchange) -> None:
    model.reset()
    model.script(says(exchange[1]))
