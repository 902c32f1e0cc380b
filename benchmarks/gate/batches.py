from pathlib import Path

BATCHES = sorted(Path(__file__).parent.glob("batch*.txt"))


def labelled(path: Path) -> tuple[list[str], list[str]]:
    """A file's recall questions, and its ordinary chat."""
    lines = [line.replace("\\n", "\n") for line in path.read_text(encoding="utf-8").splitlines()]
    questions, chat = ([line[2:] for line in lines if line.startswith(mark)] for mark in ("+ ", "- "))
    return questions, chat
