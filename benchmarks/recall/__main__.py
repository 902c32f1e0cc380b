"""Fits the recall scorer, and scores it on LoCoMo conversations that it was not fitted on.

python -m benchmarks.recall locomo10.json [--beam GIT_DIRECTORY] [--write] [--mem0 CONVERSATIONS]
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.recall.scratch import start_django


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.recall", description=__doc__)
    parser.add_argument("locomo", type=Path, help="the path of locomo10.json")
    parser.add_argument(
        "--beam", type=Path, help="the git directory of mohammadtavakoli78/BEAM, to fit on too"
    )
    parser.add_argument("--write", action="store_true", help="then fit on all of it, and save the weights")
    parser.add_argument("--home", help="a scratch KAIRO_HOME to use again, which saves embedding twice")
    parser.add_argument(
        "--mem0", type=int, default=0, metavar="CONVERSATIONS", help="also score mem0, on this many"
    )
    arguments = parser.parse_args()
    if arguments.mem0 < 0:
        parser.error("--mem0 cannot be negative")
    if arguments.write and not arguments.beam:
        parser.error("--write needs --beam, since LoCoMo has no chat with an assistant")
    if not arguments.locomo.is_file():
        parser.error(f"{arguments.locomo} is not a file")
    with tempfile.TemporaryDirectory() as scratch:
        start_django(arguments.home or scratch)
        from benchmarks.recall.report import report

        report(arguments.locomo, arguments.beam, write=arguments.write, with_mem0=arguments.mem0)


if __name__ == "__main__":
    main()
