"""Scores which messages bring document passages into a prompt, on model-labelled messages.

python -m benchmarks.documents [--errors] [--beside FILE...]
"""

import argparse
import tomllib
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from benchmarks.recall.scratch import start_django

if TYPE_CHECKING:
    from kairo_core.models import Persona

ROOM = tomllib.loads(Path(__file__).with_name("room.toml").read_text())


def furnish(persona: "Persona", beside: Sequence[Path] = ()) -> None:
    from agent.services.documents.actions import add_document
    from memory.embedding import embed_pending

    for name, pages in ROOM["documents"].items():
        add_document(persona, name, "\f".join(pages).encode())
    for path in beside:
        add_document(persona, path.name, path.read_bytes())
    while embed_pending(persona):
        pass


def errors_on(persona: "Persona", messages: dict[str, Any]) -> tuple[list[str], list[str]]:
    """The questions that do not get their page, and the unrelated messages that get any."""
    from agent.context.documents.passages import MOST_PASSAGES
    from agent.services.documents.library import search

    def brought(words: str) -> list[str]:
        return [passage.label for passage in search(persona, words, MOST_PASSAGES) if passage.relevant]

    missed = [words for words, page in messages["asks"].items() if page not in brought(words)]
    return missed, [words for words in messages["unrelated"] if brought(words)]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.documents", description=__doc__)
    parser.add_argument("--errors", action="store_true", help="print each message that it gets wrong")
    parser.add_argument("--beside", type=Path, nargs="+", default=(), help="add these files to the room")
    arguments = parser.parse_args()
    with TemporaryDirectory() as home:
        start_django(home)
        from django.conf import settings

        from agent.services.accounts.users import add_user
        from memory.embedding import get_embedder

        get_embedder(await_download=True)
        persona = add_user("bench").personas.get()
        furnish(persona, arguments.beside)
        for embedder in dict.fromkeys((settings.KAIRO_EMBEDDER, "")):
            settings.KAIRO_EMBEDDER = embedder
            for name in ("tuning", "held_out"):
                missed, stray = errors_on(persona, ROOM[name])
                asks, unrelated = len(ROOM[name]["asks"]), len(ROOM[name]["unrelated"])
                print(
                    f"{embedder or 'Words alone'}, {name}: {asks - len(missed)} of {asks} questions "
                    f"get their page, {len(stray)} of {unrelated} unrelated messages get one"
                )
                for words in (*missed, *stray) if arguments.errors else ():
                    print(f"  {words}")


if __name__ == "__main__":
    main()
