"""Two sessions reach an early and a late turn, each in its own installation, and are then timed turn about."""

import json
from collections.abc import Iterator
from itertools import islice
from statistics import median

from benchmarks.overhead.sides import Exchange, InstantModel, Kairo, kairo_side, spread

# Turns on either side of the one that a figure is named for.
AROUND = 50
TIMED = slice(-2 * AROUND, None)


def compare(
    model: InstantModel, exchanges: Iterator[Exchange], mode: str, early: int, late: int, *, self_model: bool
) -> None:
    with kairo_side(model, mode) as old, kairo_side(model, mode) as young:
        sides = {late: old, early: young}
        for turn, kairo in sides.items():
            kairo.client.call("personas/kairo/", "PATCH", always_self_model=self_model)
            for exchange in islice(exchanges, turn - AROUND):
                kairo.take(exchange)
        for exchange in islice(exchanges, 2 * AROUND):
            for kairo in sides.values():
                kairo.take(exchange)
        for turn, kairo in sides.items():
            print(f"Turn {turn}: {_described(kairo)}")
        print(f"Ratio: {median(old.whole[TIMED]) / median(young.whole[TIMED]):.2f}")


def _described(kairo: Kairo) -> str:
    artifacts = kairo.client.call(f"personas/kairo/artifacts/?limit={2 * AROUND}")["results"]
    size = median(len(json.dumps(artifact["content"])) for artifact in artifacts)
    return (
        f"{spread(kairo.to_model[TIMED])} ms to the model, {spread(kairo.whole[TIMED])} in all, "
        f"{kairo.kb_a_turn():.1f} kB a turn, artifacts of {size:.0f} bytes up to depth {artifacts[0]['depth']}"
    )
