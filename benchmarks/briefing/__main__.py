"""Measures the share of a question's evidence that a briefing shows, against its size, beside BM25 and mem0.

python -m benchmarks.briefing [--locomo locomo10.json] [--beam GIT_DIRECTORY] [--first N] [--mem0]

Without either it measures recall across languages, and how often an unrelated question brings a memory.
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.recall.scratch import start_django


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.briefing", description=__doc__)
    parser.add_argument("--locomo", type=Path, help="the path of locomo10.json")
    parser.add_argument("--beam", type=Path, help="the git directory of mohammadtavakoli78/BEAM")
    parser.add_argument("--first", type=int, default=10, help="take only this many conversations of each")
    parser.add_argument("--mem0", action="store_true", help="also measure mem0")
    parser.add_argument("--home", help="a scratch KAIRO_HOME to use again, which saves embedding twice")
    arguments = parser.parse_args()
    for path in filter(None, (arguments.locomo, arguments.beam)):
        if not path.exists():
            parser.error(f"{path} does not exist")

    with tempfile.TemporaryDirectory() as scratch:
        start_django(arguments.home or scratch)
        from benchmarks.briefing import evidence, invented
        from benchmarks.recall import beam, locomo

        if arguments.locomo:
            evidence.report(
                "LoCoMo", locomo.read_locomo(arguments.locomo)[: arguments.first], with_mem0=arguments.mem0
            )
        if arguments.beam:
            held_out = [beam.read_beam(arguments.beam, number) for number in beam.HELD_OUT[: arguments.first]]
            evidence.report("BEAM", held_out, with_mem0=arguments.mem0)
        if not (arguments.locomo or arguments.beam):
            invented.report()


if __name__ == "__main__":
    main()
