"""In a file of examples, `[label]` starts a label's lines, `#` a comment, and `\\n` is a line break."""

import re
from pathlib import Path

EXAMPLES, HELD_OUT = (Path(__file__).with_name(name) for name in ("examples", "held_out"))


def labelled(folder: Path, head: str) -> list[tuple[str, str]]:
    """Each text with its label."""
    found, label = [], ""
    for line in (folder / f"{head}.txt").read_text(encoding="utf-8").splitlines():
        if heading := re.fullmatch(r"\[(\w+)]", line):
            label = heading[1]
        elif line.strip() and not line.startswith("# "):
            found.append((line.replace("\\n", "\n"), label))
    return found
