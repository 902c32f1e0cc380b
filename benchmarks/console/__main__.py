"""Does the console slow down as the tables grow? Exits 1 if a page takes more than three times as long."""

import argparse
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from urllib.parse import urlsplit

import psycopg

from benchmarks.recall.scratch import start_django


@contextmanager
def scratch_database(server: str) -> Iterator[str]:
    name = f"kairo_console_{os.getpid()}"
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        try:
            yield urlsplit(server)._replace(path=f"/{name}").geturl()
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.console", description=__doc__)
    parser.add_argument("--deltas", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--postgres", action="store_true", help="on the server in DATABASE_URL")
    where.add_argument("--cpu", action="store_true", help="by CPU time, for a busy machine")
    asked = parser.parse_args()
    if asked.postgres and not os.environ.get("DATABASE_URL"):
        parser.error("--postgres needs DATABASE_URL and REDIS_URL")
    database = scratch_database(os.environ["DATABASE_URL"]) if asked.postgres else nullcontext("")
    with tempfile.TemporaryDirectory() as home, database as url:
        os.environ["KAIRO_EMBEDDER"] = "none"
        start_django(home, database_url=url)
        from benchmarks.console.timing import compare

        is_flat = compare(asked.deltas, time.process_time if asked.cpu else time.perf_counter, asked.repeats)
    raise SystemExit(not is_flat)


if __name__ == "__main__":
    main()
