"""Starts Kairo's side in this process, once Django is ready for it."""

import gc

from benchmarks.peers.serving import serve
from benchmarks.recall.scratch import start_django


def start(home: str, migrate: bool) -> object:
    start_django(home, migrate=migrate)
    from benchmarks.memory.living import Life

    life = Life()
    gc.collect()  # or the first load may pay for collecting what the imports left
    return life


if __name__ == "__main__":
    serve(start)
