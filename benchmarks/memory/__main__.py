"""Lives twenty simulated years at two sizes, checks what loads and what the doctor finds, and races Kernle.

The status is 1 if a check fails or a target is missed.
"""

import argparse
import tempfile
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, ExitStack
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.peers.kernle.launch import NAME, kernle
from benchmarks.peers.process import Contender, Timed, running

BUDGET = 8000
LEAST_SPEEDUP = 3
COLD_STARTS = 3

Starter = Callable[..., AbstractContextManager[Contender]]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.memory", description=__doc__)
    parser.add_argument(
        "--size", type=int, default=10_000, help="the smaller life; the larger has ten times it"
    )
    parser.add_argument("--loads", type=int, default=21, help="warm loads for each contender")
    arguments = parser.parse_args()
    if arguments.size < 100 or arguments.loads < 1:
        parser.error("--size must be at least 100, and --loads at least 1")
    with tempfile.TemporaryDirectory() as scratch:
        held = run(Path(scratch), arguments.size, arguments.loads)
    raise SystemExit(0 if held else 1)


def run(scratch: Path, size: int, loads: int) -> bool:
    ours = {count: partial(kairo, scratch / str(count)) for count in (size, 10 * size)}
    checks = [live(start, count) for count, start in ours.items()]
    with kernle(scratch / "kernle") as peer:
        print(f"\n{NAME} holds {peer.call('live', size=size).value:,} memories.")
    starters: dict[str, Starter] = {f"Kairo, {count:,}": start for count, start in ours.items()}
    starters[f"{NAME}, {size:,}"] = partial(kernle, scratch / "kernle")
    races = {"Cold": cold(starters), "Warm": warm(starters, loads)}
    return all([*checks, *(report(title, times) for title, times in races.items())])


def kairo(home: Path, migrate: bool = False) -> AbstractContextManager[Contender]:
    env = {"KAIRO_EMBEDDER": "none", "KAIRO_REFLECTION": "off"}
    return running("benchmarks.memory.driver", env=env, home=str(home), migrate=migrate)


def live(start: Starter, size: int) -> bool:
    with start(migrate=True) as life:
        lived, examined, fading = life.call("live", size=size), life.call("examined"), life.call("fading")
        checks = life.call("loaded", budget=BUDGET).value | examined.value
    print(f"\nKairo holds {lived.value:,} memories, with its summaries.")
    for name, timed in (("Writing them", lived), ("The doctor", examined), ("Forgetting candidates", fading)):
        print(f"{name}: {timed.cpu_ms / 1000:.2f} s of CPU.")
    for claim, held in checks.items():
        print(f"{claim}: {'held' if held else 'MISSED'}.", flush=True)
    return all(checks.values())


def cold(starters: Mapping[str, Starter]) -> dict[str, list[Timed]]:
    """The first load of a new process, after its imports. The system's file cache is warm."""
    times: dict[str, list[Timed]] = {name: [] for name in starters}
    for name, start in [*starters.items()] * COLD_STARTS:
        with start() as contender:
            times[name].append(contender.call("load", budget=BUDGET))
    return times


def warm(starters: Mapping[str, Starter], loads: int) -> dict[str, list[Timed]]:
    """Each loads in turn, so a busy spell on the machine falls on all alike."""
    with ExitStack() as stack:
        contenders = [stack.enter_context(start()) for start in starters.values()]
        rounds = [[each.call("load", budget=BUDGET) for each in contenders] for _ in range(loads + 1)]
    return {name: [timed[place] for timed in rounds[1:]] for place, name in enumerate(starters)}


def report(title: str, times: Mapping[str, list[Timed]]) -> bool:
    print(f"\n| {title} load({BUDGET}), median ms | Wall | CPU | Items |\n|---|---|---|---|")
    medians = []
    for name, each in times.items():
        if not each[0].value:
            raise SystemExit(f"{name} loaded nothing.")
        wall, cpu = median(timed.wall_ms for timed in each), median(timed.cpu_ms for timed in each)
        print(f"| {name} | {wall:.1f} | {cpu:.1f} | {each[0].value} |")
        medians.append(cpu)
    small, large, theirs = medians
    held = theirs >= LEAST_SPEEDUP * small and theirs >= large
    print(
        f"\nKernle's CPU time over Kairo's: {theirs / small:.1f} at the same size (at least {LEAST_SPEEDUP}), "
        f"{theirs / large:.1f} at ten times it (at least 1). {'Held' if held else 'Missed'}."
    )
    return held


if __name__ == "__main__":
    main()
