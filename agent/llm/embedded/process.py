"""Start and end the model process.

In a process of its own, llama.cpp cannot take Kairo's signals, write dialogue to its terminal, hold up
its exit, or bring it down by running out of memory.
"""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from agent.llm.embedded.state import Options, State

STOP_SECONDS = 3.0
PACKAGE_ROOT = Path(__file__).resolve().parents[3]
# By default a thread spins for so long while it waits for another that one busy core stalls them all.
TUNING = {"GOMP_SPINCOUNT": "100"}


class ModelProcess:
    def __init__(self, options: Options) -> None:
        search_path = os.pathsep.join(filter(None, [str(PACKAGE_ROOT), os.environ.get("PYTHONPATH")]))
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "agent.llm.embedded.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**TUNING, **os.environ, "PYTHONPATH": search_path, "HF_HUB_DISABLE_TELEMETRY": "1"},
            start_new_session=True,  # Ctrl-C is for Kairo, where it may only mean "stop this answer"
        )
        assert self._process.stdin
        assert self._process.stdout
        self._orders, self._reports = self._process.stdin, self._process.stdout
        self._orders.write(json.dumps(asdict(options)).encode() + b"\n")
        self._orders.flush()

    def states(self) -> Iterator[State]:
        """Each state that the process reports, until it ends."""
        with self._reports:
            for line in self._reports:
                if line.endswith(b"\n"):
                    yield State.from_dict(json.loads(line))

    def stop(self) -> int:
        """End the process if it still runs, and return its exit code."""
        with suppress(BrokenPipeError):
            self._orders.close()
        try:
            return self._process.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            return self._process.wait()
