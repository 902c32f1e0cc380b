"""How one thread stops the model call of another."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Cancellation:
    """Any thread may call `cancel()`, any number of times. `event` is there to wait on."""

    def __init__(self) -> None:
        self.event = threading.Event()
        self._lock = threading.Lock()
        self._listeners: list[Callable[[], None]] = []

    @property
    def cancelled(self) -> bool:
        return self.event.is_set()

    def cancel(self) -> None:
        with self._lock:
            self.event.set()
            for wake in self._listeners:
                wake()

    @contextmanager
    def waking(self, wake: Callable[[], None]) -> Iterator[None]:
        """Calls `wake`, which must not block, if the cancellation comes during the block or came before."""
        with self._lock:
            self._listeners.append(wake)
            if self.cancelled:
                wake()
        try:
            yield
        finally:
            with self._lock:
                self._listeners.remove(wake)
