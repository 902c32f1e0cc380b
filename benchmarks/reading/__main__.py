"""Fits the classifiers of `memory.reading` on model-labelled examples, and scores them on others.

python -m benchmarks.reading [--write] [--errors] [HEAD ...]
"""

import argparse
import tempfile

from benchmarks.recall.scratch import start_django


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.reading", description=__doc__)
    parser.add_argument("heads", nargs="*", default=["needs", "asking", "lasting"], metavar="HEAD")
    parser.add_argument("--write", action="store_true", help="fit on all the examples, and save the weights")
    parser.add_argument("--errors", action="store_true", help="print what cross-validation gets wrong")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        start_django(scratch, migrate=False)
        from benchmarks.reading.report import report

        report(arguments.heads, write=arguments.write, errors=arguments.errors)


if __name__ == "__main__":
    main()
