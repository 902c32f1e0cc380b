"""Fits the recall scorer on LoCoMo, and scores it on conversations that it was not fitted on.

python -m benchmarks.recall locomo10.json [--write]
"""

import argparse
import os
import tempfile
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.recall", description=__doc__)
    parser.add_argument("locomo", type=Path, help="the path of locomo10.json")
    parser.add_argument("--write", action="store_true", help="then fit on all of it, and save the weights")
    parser.add_argument("--home", help="a scratch KAIRO_HOME to use again, which saves embedding twice")
    arguments = parser.parse_args()
    if not arguments.locomo.is_file():
        parser.error(f"{arguments.locomo} is not a file")
    with tempfile.TemporaryDirectory() as scratch:
        start_django(arguments.home or scratch)
        from benchmarks.recall.report import report

        report(arguments.locomo, write=arguments.write)


def start_django(home: str) -> None:
    """On SQLite in `home`, and on one thread."""
    os.environ.update(KAIRO_HOME=home, DJANGO_SETTINGS_MODULE="kairo_site.settings", OPENBLAS_NUM_THREADS="1")
    os.environ.update(DATABASE_URL="", REDIS_URL="")
    import django
    from django.core.management import call_command

    Path(home).mkdir(exist_ok=True)
    django.setup()
    call_command("migrate", verbosity=0, skip_checks=True)


if __name__ == "__main__":
    main()
