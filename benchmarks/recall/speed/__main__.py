"""Times recall beside its bare parts and mem0, and literal search as the archive grows.

python -m benchmarks.recall.speed locomo10.json [--queries 200] [--postgres] [--only PART] [--beside CHECKOUT]

The first run builds its stores in the cache folder. The status is 1 if a target is missed.
"""

import argparse
import os
import tempfile
from pathlib import Path

from benchmarks.peers.process import CHECKOUT
from benchmarks.recall.scratch import start_django

PARTS = ("recall", "briefing", "mem0", "literal")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.recall.speed", description=__doc__)
    parser.add_argument("locomo", type=Path, help="the path of locomo10.json")
    parser.add_argument("--queries", type=int, default=200)
    parser.add_argument("--only", choices=PARTS)
    parser.add_argument(
        "--postgres", action="store_true", help="also time recall in a new database on DATABASE_URL's server"
    )
    parser.add_argument(
        "--beside", type=Path, default=CHECKOUT, help="time a briefing beside that checkout's recall"
    )
    arguments = parser.parse_args()
    if not arguments.locomo.is_file():
        parser.error(f"{arguments.locomo} is not a file")
    if arguments.queries < 1:
        parser.error("--queries must be at least 1")
    cluster = {name: os.environ.get(name, "") for name in ("DATABASE_URL", "REDIS_URL")}
    if arguments.postgres and not all(cluster.values()):
        parser.error("--postgres needs DATABASE_URL and REDIS_URL")
    with tempfile.TemporaryDirectory() as scratch:
        start_django(scratch, migrate=False)
        from benchmarks.recall.speed import races
        from benchmarks.recall.speed.field import Field

        field = Field(
            arguments.locomo, arguments.queries, cluster if arguments.postgres else None, arguments.beside
        )
        held = [getattr(races, part)(field) for part in PARTS if arguments.only in (None, part)]
    raise SystemExit(0 if all(held) else 1)


if __name__ == "__main__":
    main()
