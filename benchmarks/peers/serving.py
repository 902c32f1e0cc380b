"""A contender's end of the pipe. It runs in a peer's environment too, so it needs only the standard library."""

import json
import sys
import time
from collections.abc import Callable
from typing import Any


def serve(start: Callable[..., object]) -> None:
    """Calls `start` with the first line's arguments, and for each later line a method of what that returned."""
    replies, sys.stdout = sys.stdout, sys.stderr  # what a library prints must not pass for a reply
    contender = None
    for line in sys.stdin:
        method, arguments = json.loads(line)
        value: Any = None
        wall, cpu = time.perf_counter(), time.process_time()
        if contender is None:
            contender = start(**arguments)
        else:
            value = getattr(contender, method)(**arguments)
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        print(json.dumps([value, wall * 1000, cpu * 1000]), file=replies, flush=True)
