"""Starts one of `stores` in this process, once Django is ready for it."""

from typing import Any

from benchmarks.peers.serving import serve
from benchmarks.recall.scratch import start_django


def start(kind: str, home: str, database_url: str = "", **arguments: Any) -> object:
    start_django(home, database_url=database_url, migrate=False)
    from benchmarks.recall.speed import stores

    return getattr(stores, kind)(home, **arguments)


if __name__ == "__main__":
    serve(start)
