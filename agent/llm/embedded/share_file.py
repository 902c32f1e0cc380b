"""One copy of the model for each installation: its holder publishes its state for other processes.

The holder keeps a file lock, which the system releases when it dies. The file is believed only while
that lock is held, so an address left behind by a dead holder is never contacted.
"""

import json
import os
from dataclasses import asdict
from pathlib import Path

from filelock import FileLock, Timeout

from agent.llm.embedded.state import Options, State, Status


class Share:
    def __init__(self, path: Path, options: Options) -> None:
        self._path = path
        self._model = [options.choice, options.tools]
        self._holder = FileLock(f"{path}.holder", mode=0o600, thread_local=False)
        # Makes "take the lock and replace the file" one step, so nobody reads the old file in between.
        self._guard = FileLock(f"{path}.guard", mode=0o600)

    def claim(self, status: Status) -> State | None:
        """The state of a live holder of the same model, or None if the caller must serve its own.

        Where nobody holds the lock, the caller becomes the holder, starting in `status`.
        """
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._guard:
            try:
                self._holder.acquire(blocking=False)
            except Timeout:
                return self._read()
            self._write(State(status))
            return None

    def peek(self) -> State | None:
        """The state of a live holder of the same model."""
        with self._guard:
            try:
                with self._holder.acquire(blocking=False):
                    return None
            except Timeout:
                return self._read()

    def publish(self, state: State) -> None:
        with self._guard:
            if self._holder.is_locked:
                self._write(state)

    def release(self) -> None:
        if self._holder.is_locked:
            with self._guard:
                self._path.unlink(missing_ok=True)
                self._holder.release()

    def _read(self) -> State | None:
        try:
            data = json.loads(self._path.read_bytes())
            return State.from_dict(data) if data["model"] == self._model else None
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return None  # deleted by hand, or written by another version of Kairo

    def _write(self, state: State) -> None:
        self._path.unlink(missing_ok=True)  # a mode applies only to a new file
        with os.fdopen(os.open(self._path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
            json.dump({"model": self._model, **asdict(state)}, file)
