"""Runs a contender in a process of its own, and installs a peer outside the checkout."""

import json
import os
import subprocess
import sys
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from platformdirs import user_cache_path

CHECKOUT = Path(__file__).parents[2]
CACHE = Path(os.environ.get("KAIRO_BENCHMARK_CACHE") or user_cache_path("kairo-benchmarks"))
ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}


class Timed(NamedTuple):
    """Timed inside the contender's process, so the pipe costs it nothing."""

    value: Any
    wall_ms: float
    cpu_ms: float


class Contender:
    def __init__(self, module: str, process: subprocess.Popen[str]) -> None:
        self._module, self._process = module, process

    def call(self, method: str, **arguments: Any) -> Timed:
        assert self._process.stdin
        assert self._process.stdout
        print(json.dumps([method, arguments]), file=self._process.stdin, flush=True)
        if not (reply := self._process.stdout.readline()):
            raise SystemExit(f"{self._module} ended during `{method}` with status {self._process.wait()}.")
        return Timed(*json.loads(reply))


@contextmanager
def running(
    module: str,
    *,
    python: Path | str = sys.executable,
    env: Mapping[str, str] | None = None,
    checkout: Path = CHECKOUT,
    **arguments: Any,
) -> Iterator[Contender]:
    """Runs a module that calls `serve`, and starts its contender with `arguments`."""
    with subprocess.Popen(
        [python, "-m", module],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        cwd=checkout,
        env={**os.environ, **ONE_THREAD, **(env or {})},
    ) as process:
        contender = Contender(module, process)
        contender.call("start", **arguments)
        yield contender


def installed(name: str, requirements: Sequence[str]) -> Path:
    """The Python of a virtual environment in the cache that has these requirements."""
    folder = CACHE / "peers" / f"{name}-{zlib.crc32(' '.join(requirements).encode()):08x}"
    python, done = folder / "bin" / "python", folder / "installed"
    if not done.exists():
        print(f"Installing {', '.join(requirements)} in {folder}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", "--no-compile", *requirements], check=True)
        done.touch()
    return python
