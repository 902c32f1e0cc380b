"""Time and peak memory of `kairo import_chats`: python -m benchmarks.importing [--jsonl] MEGABYTES..."""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.importing.generate import write

MANAGE = Path(__file__).parents[2] / "manage.py"
RSS_UNIT = 1 if sys.platform == "darwin" else 1024


def measure(export: Path, home: Path) -> str:
    environment = {**os.environ, "KAIRO_HOME": str(home), "KAIRO_EMBEDDER": "none"}
    kairo = [sys.executable, str(MANAGE)]
    subprocess.run([*kairo, "token", "bench", "--create"], env=environment, check=True, capture_output=True)
    began = time.monotonic()
    command = [*kairo, "import_chats", str(export), "--user", "bench", "--json"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit("The import failed.")
    seconds, messages = time.monotonic() - began, json.loads(output)["messages"]
    return (
        f"{messages:,} | {seconds:.1f} | {usage.ru_utime + usage.ru_stime:.1f} | {messages / seconds:,.0f} | "
        f"{usage.ru_maxrss * RSS_UNIT / 1e6:.0f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("megabytes", type=float, nargs="+")
    parser.add_argument("--jsonl", action="store_true", help="short transcript lines, not a ChatGPT export")
    parser.add_argument("--padding", type=int, default=4, help="tool output, in lengths of an answer")
    options = parser.parse_args()
    print("| MB | Messages | Seconds | CPU seconds | Messages a second | Peak RSS, MB |")
    print("|---" * 6 + "|")
    for megabytes in options.megabytes:
        with TemporaryDirectory() as scratch:
            export = Path(scratch, "export.jsonl" if options.jsonl else "conversations.json")
            write(export, megabytes, options.padding)
            print(f"| {megabytes:g} | {measure(export, Path(scratch, 'home'))} |", flush=True)


main()
