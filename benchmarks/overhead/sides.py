"""Kairo and a peer as the two sides of a race: each takes a turn, and keeps what that cost."""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from benchmarks.peers.process import Contender
from benchmarks.rig.clients import clients_of
from benchmarks.rig.deployment import Deployment, deployed, scratch_folder
from tests.model_server import ModelServer, Scripted, responds, says

Exchange = tuple[str, str]


class InstantModel(ModelServer):
    """Gives `answer` at once, streamed or not, and notes when it was first asked for."""

    answer = ""
    asked_at: float | None = None

    def reply_to(self, body: dict[str, Any], headers: Any) -> Scripted:
        self.asked_at = self.asked_at or self.last_arrival
        if body.get("stream"):
            return says(self.answer)
        message = {"role": "assistant", "content": self.answer}
        completion = {
            "object": "chat.completion",
            "id": "1",
            "created": 0,
            "model": body["model"],
            "choices": [{"index": 0, "finish_reason": "stop", "message": message}],
            "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
        }
        return responds(200, completion)


class Side(ABC):
    def __init__(self, name: str, model: InstantModel) -> None:
        self.name, self._model = name, model
        # In milliseconds, one for each turn.
        self.to_model: list[float] = []
        self.whole: list[float] = []
        self.cpu: list[float] = []
        self._empty = self._stored_bytes()

    def take(self, exchange: Exchange) -> None:
        self._model.answer, self._model.asked_at = exchange[1], None
        began, wall_ms, cpu_ms = self._say(exchange[0])
        assert self._model.asked_at, f"{self.name} did not call the model."
        self.to_model.append(1000 * (self._model.asked_at - began))
        self.whole.append(wall_ms)
        self.cpu.append(cpu_ms)

    def kb_a_turn(self) -> float:
        return (self._stored_bytes() - self._empty) / len(self.whole) / 1000

    @abstractmethod
    def _say(self, text: str) -> tuple[float, float, float]:
        """When the turn began, how long it took, and its CPU time."""

    @abstractmethod
    def _stored_bytes(self) -> int: ...


class Kairo(Side):
    def __init__(self, kairo: Deployment, model: InstantModel, name: str) -> None:
        self._kairo, self.client = kairo, clients_of(kairo)[0]
        self._session = self.client.new_session()
        super().__init__(name, model)

    def _say(self, text: str) -> tuple[float, float, float]:
        """The outbox finishes afterwards, as it would while a person reads the answer. Its CPU time counts."""
        cpu, began = self._kairo.cpu_seconds(), time.monotonic()
        self.client.say(self._session, text)
        wall = time.monotonic() - began
        self.client.settle()
        return began, 1000 * wall, 1000 * (self._kairo.cpu_seconds() - cpu)

    def _stored_bytes(self) -> int:
        return self._kairo.stored_bytes()


class Peer(Side):
    def __init__(self, name: str, peer: Contender, model: InstantModel) -> None:
        self._peer = peer
        super().__init__(name, model)

    def _say(self, text: str) -> tuple[float, float, float]:
        return self._peer.call("say", text=text)

    def _stored_bytes(self) -> int:
        return int(self._peer.call("stored_bytes").value)


@contextmanager
def kairo_side(model: InstantModel, mode: str, checkout: Path | None = None) -> Iterator[Kairo]:
    """With the default embedder."""
    with (
        scratch_folder() as folder,
        deployed(mode, folder, model.url, checkout, KAIRO_EMBEDDER="") as kairo,
    ):
        yield Kairo(kairo, model, checkout.name if checkout else "Kairo")


def spread(times: list[float]) -> str:
    return f"{median(times):.1f} / {quantiles(times, n=20)[-1]:.1f}"
