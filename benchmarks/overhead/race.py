"""Kairo and the peers answer the same messages, turn about, so that a busy machine slows all of them."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from statistics import mean, median

from benchmarks.overhead.sides import Exchange, InstantModel, Peer, Side, kairo_side, spread
from benchmarks.peers.letta import launch as letta
from benchmarks.recall.scratch import start_django
from benchmarks.rig.deployment import scratch_folder


def race(model: InstantModel, exchanges: Iterable[Exchange], mode: str, *, with_letta: bool) -> None:
    with ExitStack() as stack:
        start_django(stack.enter_context(scratch_folder()), migrate=False)
        from benchmarks.peers.langgraph import launch as langgraph  # It needs Django, to find the embedder.

        launchers = {langgraph.NAME: langgraph.langgraph} | ({letta.NAME: letta.letta} if with_letta else {})
        peers = [
            Peer(name, stack.enter_context(launch(stack.enter_context(scratch_folder()), model.url)), model)
            for name, launch in launchers.items()
        ]
        kairo = stack.enter_context(kairo_side(model, mode))
        _run(exchanges, kairo, peers)


def race_another_version(model: InstantModel, exchanges: Iterable[Exchange], checkout: Path) -> None:
    with kairo_side(model, "embedded") as kairo, kairo_side(model, "embedded", checkout) as other:
        _run(exchanges, kairo, [other])


def _run(exchanges: Iterable[Exchange], kairo: Side, peers: Sequence[Side]) -> None:
    for exchange in exchanges:
        for side in (kairo, *peers):
            side.take(exchange)
    _report(kairo, peers)


def _report(kairo: Side, peers: Sequence[Side]) -> None:
    print(
        f"| {len(kairo.whole)} turns, median / p95 in ms | To the model | Whole turn | CPU, mean | Stored, kB |"
    )
    for side in (kairo, *peers):
        times = f"{spread(side.to_model)} | {spread(side.whole)} | {mean(side.cpu):.0f}"
        print(f"| {side.name} | {times} | {side.kb_a_turn():.1f} |")
    for peer in peers:
        ratios = (
            median(kairo.to_model) / median(peer.to_model),
            median(kairo.whole) / median(peer.whole),
            mean(kairo.cpu) / mean(peer.cpu),
            kairo.kb_a_turn() / peer.kb_a_turn(),
        )
        print(f"| Kairo as a share of {peer.name} | {' | '.join(f'{ratio:.2f}' for ratio in ratios)} |")
