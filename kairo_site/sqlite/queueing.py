"""A lock that is given out in the order in which it was asked for."""

import threading
from collections import deque


class FairLock:
    def __init__(self) -> None:
        self._guard = threading.Lock()
        # The first has the lock.
        self._line: deque[threading.Event] = deque()

    def acquire(self, timeout: float) -> bool:
        turn = threading.Event()
        with self._guard:
            self._line.append(turn)
            if len(self._line) == 1:
                return True
        turn.wait(timeout)
        with self._guard:
            if not turn.is_set():
                self._line.remove(turn)
            return turn.is_set()

    def release(self) -> None:
        with self._guard:
            self._line.popleft()
            if self._line:
                self._line[0].set()
