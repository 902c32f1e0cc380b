"""The comparisons. Each prints its table, and returns whether its target held."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial

import numpy as np

from benchmarks.peers.mem0.launch import NAME
from benchmarks.peers.process import Timed
from benchmarks.recall.speed.field import USER, Field
from benchmarks.recall.speed.stores import SERIALS, serial

LARGE, MEDIUM, SMALL = 100_000, 10_000, 1_000
MOST_OF_BARE, LEAST_OF_MEM0 = 2, 20
MOST_OF_RECALL = 3
MOST_GROWTH = 2  # while the archive grows a hundredfold
MEM0_QUERIES = 60  # each takes a third of a second

Times = dict[str, list[Timed]]


def recall(field: Field) -> bool:
    with ExitStack() as stack:
        bare = stack.enter_context(field.store("Bare", LARGE))
        parts = {"Embedding": "embed", "Bare numpy scan": "scan", "Bare FTS5 query": "match"}
        entrants = {name: partial(bare.call, method) for name, method in parts.items()}
        for name in ["Kairo", "Kairo on PostgreSQL"][: 2 if field.cluster else 1]:
            kairo = stack.enter_context(field.store("Recall", LARGE, on_postgres=name != "Kairo"))
            entrants[name] = partial(kairo.call, "ask")
        times = _race(f"Recall among {LARGE:,} messages", entrants, field.queries)
    # Summed for each query, which is stricter than adding up the three p95s.
    bare_sum = sum(_figures(times[name]) for name in parts)
    ratio = np.percentile(_figures(times["Kairo"]), 95, axis=0) / np.percentile(bare_sum, 95, axis=0)
    return _verdict(
        f"Kairo's p95 over that of the bare sum, at most {MOST_OF_BARE}", ratio, ratio <= MOST_OF_BARE
    )


def briefing(field: Field) -> bool:
    with field.store("Recall", LARGE) as kairo, field.store("Recall", LARGE, checkout=field.beside) as other:
        entrants = {"Briefing": partial(kairo.call, "brief"), "Recall": partial(other.call, "ask")}
        times = _race(f"A briefing from {LARGE:,} messages", entrants, field.queries)
    ours, theirs = (np.median(_figures(times[name]), axis=0) for name in entrants)
    return _verdict(
        f"Its median over recall's, at most {MOST_OF_RECALL}", ours / theirs, ours / theirs <= MOST_OF_RECALL
    )


def mem0(field: Field) -> bool:
    with field.store("Recall", MEDIUM) as kairo, field.mem0(MEDIUM) as peer:
        entrants = {"Kairo": partial(kairo.call, "ask"), NAME: partial(peer.call, "search", user=USER)}
        times = _race(f"Recall among {MEDIUM:,} messages", entrants, field.queries[:MEM0_QUERIES])
    held = []
    for name, rank in (("median", 50), ("p95", 95)):
        ours, theirs = (np.percentile(_figures(times[each]), rank, axis=0) for each in entrants)
        claim = f"mem0's {name} over Kairo's, at least {LEAST_OF_MEM0}"
        held.append(_verdict(claim, theirs / ours, theirs / ours >= LEAST_OF_MEM0))
    return all(held)


def literal(field: Field) -> bool:
    with ExitStack() as stack:
        archives = {
            size: stack.enter_context(field.store("Archive", size)) for size in (SMALL, MEDIUM, LARGE)
        }
        entrants = {f"{size:,} entries": partial(each.call, "ask") for size, each in archives.items()}
        queries = [serial(number % SERIALS) for number in range(len(field.queries))]
        smallest, _, largest = _race("Literal search for a serial", entrants, queries).values()
    ratio = np.median(_figures(largest), axis=0) / np.median(_figures(smallest), axis=0)
    return _verdict(
        f"The largest's median over the smallest's, at most {MOST_GROWTH}", ratio, ratio <= MOST_GROWTH
    )


def _race(title: str, entrants: dict[str, Callable[..., Timed]], queries: Sequence[str]) -> Times:
    """Each query goes to every entrant in turn, so a busy spell on the machine falls on all alike."""
    times: Times = {name: [] for name in entrants}
    for query in [queries[-1], *queries]:
        for name, ask in entrants.items():
            times[name].append(ask(query=query))
            if not times[name][-1].value:
                raise SystemExit(f"{name} found nothing for {query!r}.")
    print(f"\n{title}: {len(queries)} queries, in ms\n")
    print(
        "| | Wall, median / p95 | CPU, median / p95 | First in its process, wall / CPU |\n|---|---|---|---|"
    )
    for name, each in times.items():
        first = each.pop(0)
        wall, cpu = np.percentile(_figures(each), [50, 95], axis=0).T
        cells = (f"{one:,.1f} / {other:,.1f}" for one, other in (wall, cpu, first[1:]))
        print(f"| {name} | {' | '.join(cells)} |")
    print()
    return times


def _figures(times: list[Timed]) -> np.ndarray:
    return np.array([(each.wall_ms, each.cpu_ms) for each in times])


def _verdict(claim: str, ratio: np.ndarray, within: np.ndarray) -> bool:
    held = bool(within.all())
    print(
        f"{claim}: {ratio[0]:.2f} by wall, {ratio[1]:.2f} by CPU. {'Held' if held else 'Missed'}.", flush=True
    )
    return held
