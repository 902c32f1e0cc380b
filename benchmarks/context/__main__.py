"""Runs one long session through the real engine against a scripted model, and measures its requests.

python -m benchmarks.context [--turns 200] [--window 16384] [--seed 0]
"""

import argparse
import os
import sys
import tempfile

from benchmarks.recall.__main__ import start_django
from tests.model_server import MODEL, ModelServer


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.context", description=__doc__)
    parser.add_argument("--turns", type=int, default=200)
    parser.add_argument("--window", type=int, default=16_384)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if arguments.turns < 2:
        parser.error("it takes two turns to compare their requests")
    with tempfile.TemporaryDirectory() as home, ModelServer() as model:
        os.environ.update(KAIRO_MODEL_URL=model.url, KAIRO_MODEL=MODEL, KAIRO_MODEL_KEY="")
        os.environ.update(
            KAIRO_CONTEXT_TOKENS=str(arguments.window), KAIRO_EMBEDDER="none", KAIRO_REFLECTION="off"
        )
        start_django(home)
        from benchmarks.context.report import report
        from benchmarks.context.session import converse

        calls = converse(model, arguments.turns, arguments.seed)
        sys.exit(0 if report(calls, model.requests, arguments.window) else 1)


if __name__ == "__main__":
    main()
