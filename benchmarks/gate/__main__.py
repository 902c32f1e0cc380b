"""Scores the recall gate on model-labelled messages.

python -m benchmarks.gate [--errors] [FILE ...]

In a file, each line is one message: `+ ` starts a recall question, and `- ` ordinary chat. `\\n` is a line break.
"""

import argparse
from pathlib import Path

from agent.context.gate.questions import asking_in
from benchmarks.gate.batches import BATCHES, labelled


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.gate", description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=BATCHES)
    parser.add_argument("--errors", action="store_true", help="print each message that it gets wrong")
    arguments = parser.parse_args()
    for path in arguments.files:
        questions, chat = labelled(path)
        missed = [message for message in questions if not asking_in(message)]
        tripped = [message for message in chat if asking_in(message)]
        print(
            f"{path.name}: trips on {len(questions) - len(missed)} of {len(questions)} recall questions "
            f"and {len(tripped)} of {len(chat)} ordinary messages"
        )
        if arguments.errors:
            print(*(f"  missed  {m!r}" for m in missed), *(f"  tripped {m!r}" for m in tripped), sep="\n")


if __name__ == "__main__":
    main()
