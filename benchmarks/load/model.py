"""A slow model that ends no answer until every user has seen a first token, so that they truly overlap."""

import re
import time
from collections.abc import Iterator
from typing import Any

from benchmarks.rig.pacing import Delay
from tests.model_server import DONE, ModelServer, Scripted, delta, last_user_text

TOKEN_SECONDS = 0.2
LAST_TOKENS = 25
FIRST_TOKEN = "word0"
# If a session never comes, the others still end, and the round reports the shortfall.
PATIENCE = 200


def question(number: int) -> str:
    return f"Tell me story number {number}, slowly."


class SlowModel(ModelServer):
    """Its first token goes out at once, so all the wait for that is Kairo's."""

    def expect(self, sessions: int) -> None:
        self.answers: dict[int, str] = {}
        self.most_at_once = 0
        self.unheard, self._open = set(range(sessions)), set[int]()
        self._deadline = time.monotonic() + PATIENCE

    def reply_to(self, body: dict[str, Any], headers: Any) -> Scripted:
        number = int(re.findall(r"story number (\d+)", last_user_text(body))[0])
        with self._lock:
            self._open.add(number)
            self.most_at_once = max(self.most_at_once, len(self._open))
        return Scripted(self._steps(number))

    def _steps(self, number: int) -> Iterator[object]:
        words, left = [FIRST_TOKEN], LAST_TOKENS
        while left:
            yield from (delta(content=words[-1]), Delay(TOKEN_SECONDS))
            left -= not self.unheard or time.monotonic() > self._deadline
            words.append(f" word{len(words)}")
        self.answers[number] = "".join(words[:-1])
        self._open.discard(number)
        yield from (delta("stop"), DONE)
