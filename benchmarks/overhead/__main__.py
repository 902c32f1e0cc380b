"""What a turn costs when the model answers at once: beside the peers, and as a session grows."""

import argparse
import json
import re
from itertools import cycle, islice
from pathlib import Path

from benchmarks.overhead.growth import AROUND, compare
from benchmarks.overhead.race import race, race_another_version
from benchmarks.overhead.sides import Exchange, InstantModel
from benchmarks.rig.deployment import MODES


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.overhead", description=__doc__)
    parser.add_argument("locomo", type=Path, help="locomo10.json, whose dialogue is the turns' text")
    parser.add_argument("--turns", type=int, default=200)
    parser.add_argument("--mode", choices=MODES, default="embedded")
    parser.add_argument("--letta", action="store_true", help="race Letta too, which needs PostgreSQL on PATH")
    parser.add_argument(
        "--grow", type=int, metavar="TURNS", help="compare this turn with turn --turns instead"
    )
    parser.add_argument(
        "--self-model", action="store_true", help="with --grow: show an artifact to every turn"
    )
    parser.add_argument(
        "--beside", type=Path, metavar="CHECKOUT", help="race another version of Kairo instead"
    )
    arguments = parser.parse_args()
    if not AROUND <= arguments.turns < (arguments.grow or arguments.turns + 1):
        parser.error(f"--turns must be at least {AROUND}, and less than --grow")
    exchanges = cycle(_exchanges(arguments.locomo))
    with InstantModel() as model:
        if arguments.grow:
            turns = arguments.turns, arguments.grow
            compare(model, exchanges, arguments.mode, *turns, self_model=arguments.self_model)
        elif arguments.beside:
            race_another_version(model, islice(exchanges, arguments.turns), arguments.beside.resolve())
        else:
            race(model, islice(exchanges, arguments.turns), arguments.mode, with_letta=arguments.letta)


def _exchanges(path: Path) -> list[Exchange]:
    lines = [
        line["text"]
        for sample in json.loads(path.read_text())
        for name, session in sample["conversation"].items()
        if re.fullmatch(r"session_\d+", name)
        for line in session
    ]
    return list(zip(lines[::2], lines[1::2], strict=False))


if __name__ == "__main__":
    main()
