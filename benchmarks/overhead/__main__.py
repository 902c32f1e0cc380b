"""What a turn costs when the model answers at once: beside LangGraph + mem0, and as a session grows."""

import argparse
import json
import re
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from benchmarks.overhead.growth import AROUND, compare
from benchmarks.overhead.race import Exchange, Times, kairo_turn, peer_turn, spread
from benchmarks.recall.scratch import start_django
from benchmarks.serving import User, bytes_in, cpu_seconds, installation, token_of
from tests.model_server import ModelServer
from tests.site.installation import Installation


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.overhead", description=__doc__)
    parser.add_argument("locomo", type=Path, help="locomo10.json, whose dialogue is the turns' text")
    parser.add_argument("--turns", type=int, default=200)
    parser.add_argument(
        "--grow", type=int, metavar="TURNS", help="compare this turn with turn --turns instead"
    )
    parser.add_argument(
        "--self-model", action="store_true", help="with --grow: show an artifact to every turn"
    )
    arguments = parser.parse_args()
    if not AROUND <= arguments.turns < (arguments.grow or arguments.turns + 1):
        parser.error(f"--turns must be at least {AROUND}, and less than --grow")
    exchanges = cycle(_exchanges(arguments.locomo))
    with ModelServer() as model:
        if arguments.grow:
            compare(model, exchanges, arguments.turns, arguments.grow, self_model=arguments.self_model)
        else:
            with installation(model.url) as kairo:
                race(kairo, model, list(islice(exchanges, arguments.turns)))


def race(kairo: Installation, model: ModelServer, exchanges: Sequence[Exchange]) -> None:
    start_django(kairo.folder / "settings", migrate=False)
    from benchmarks.peers.langgraph.launch import NAME, langgraph

    token, ours, theirs, peer_cpu = token_of(kairo, "reader"), Times(), Times(), 0.0
    empty, store = bytes_in(kairo.home), kairo.folder / "peer"
    store.mkdir()
    with langgraph(store, model.url) as peer:
        peer_empty, server = bytes_in(store), kairo.serve()
        user = User(kairo.url, token)
        session, cpu = user.call("sessions/", persona="kairo")["id"], cpu_seconds(server.pid)
        for exchange in exchanges:
            kairo_turn(user, session, model, exchange, ours)
            peer_cpu += peer_turn(peer, model, exchange, theirs)
        cpu = 1000 * (cpu_seconds(server.pid) - cpu)
    server.terminate()
    server.wait()
    turns = len(exchanges)
    print(f"{turns} turns; median / p95 in ms\n| | To the model | Whole turn | CPU a turn | Stored a turn |")
    for name, times, spent, size in (
        ("Kairo", ours, cpu, bytes_in(kairo.home) - empty),
        (NAME, theirs, peer_cpu, bytes_in(store) - peer_empty),
    ):
        print(
            f"| {name} | {spread(times.to_model)} | {spread(times.whole)} | {spent / turns:.0f} "
            f"| {size / turns / 1000:.1f} kB |"
        )
    to_model, whole = (
        median(one) / median(other)
        for one, other in ((ours.to_model, theirs.to_model), (ours.whole, theirs.whole))
    )
    print(f"| Ratio | {to_model:.2f} | {whole:.2f} | {cpu / peer_cpu:.2f} | |")


def _exchanges(path: Path) -> list[Exchange]:
    lines = [
        line["text"]
        for sample in json.loads(path.read_text())
        for name, session in sample["conversation"].items()
        if re.fullmatch(r"session_\d+", name)
        for line in session
    ]
    return list(zip(lines[::2], lines[1::2], strict=False))


if __name__ == "__main__":
    main()
