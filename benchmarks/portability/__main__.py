"""Time and peak memory of export, import, backup and restore: python -m benchmarks.portability MEGABYTES...

Each persona is made by importing that many megabytes of short transcript lines.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.importing.generate import write

MANAGE = Path(__file__).parents[2] / "manage.py"
RSS_UNIT = 1 if sys.platform == "darwin" else 1024


def run(home: Path, *arguments: object) -> str:
    environment = {
        **os.environ,
        "KAIRO_HOME": str(home),
        "KAIRO_EMBEDDER": "none",
        "DATABASE_URL": "",
        "REDIS_URL": "",
    }
    command, began = [sys.executable, str(MANAGE), *map(str, arguments)], time.monotonic()
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{arguments[0]} failed.")
    cpu, peak = usage.ru_utime + usage.ru_stime, usage.ru_maxrss * RSS_UNIT / 1e6
    return f"{arguments[0]} | {time.monotonic() - began:.1f} | {cpu:.1f} | {peak:.0f}"


def measure(scratch: Path, megabytes: float) -> None:
    lines, file, backup = scratch / "lines.jsonl", scratch / "persona.kairo", scratch / "backup.zip"
    first, second = scratch / "first", scratch / "second"
    write(lines, megabytes, 0)
    run(first, "import_chats", lines)
    run(second, "link")
    steps = (
        (first, "export_persona", file),
        (second, "import_persona", file, "--persona", "moved"),
        (second, "backup", backup),
        (scratch / "third", "restore", backup),
    )
    messages = lines.read_bytes().count(b"\n")
    for step in steps:
        print(f"| {messages:,} | {run(*step)} | {step[2].stat().st_size / 1e6:.1f} |", flush=True)
    run(scratch / "third", "verify")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.portability", description=__doc__)
    parser.add_argument("megabytes", type=float, nargs="+")
    sizes = parser.parse_args().megabytes
    print(
        "| Messages | Command | Seconds | CPU seconds | Peak RSS, MB | File, MB |", "|---" * 6 + "|", sep="\n"
    )
    for megabytes in sizes:
        with TemporaryDirectory() as scratch:
            measure(Path(scratch), megabytes)


if __name__ == "__main__":
    main()
