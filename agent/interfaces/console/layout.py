"""Places a directed graph in columns, from its sources on the left."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

WIDTH, HEIGHT = 184, 44
ACROSS, DOWN = WIDTH + 64, HEIGHT + 10
HUES = 5


class Node(NamedTuple):
    label: str
    kind: str
    url: str = ""


class Edge(NamedTuple):
    source: str
    relation: str
    target: str


@dataclass(frozen=True, slots=True)
class Box:
    node: Node
    hue: int
    x: int
    y: int
    width: int = WIDTH
    height: int = HEIGHT


@dataclass(frozen=True, slots=True)
class Arrow:
    source: Box
    relation: str
    target: Box

    @property
    def path(self) -> str:
        x1, y1 = self.source.x + WIDTH, self.source.y + HEIGHT // 2
        x2, y2 = self.target.x, self.target.y + HEIGHT // 2
        bend = (ACROSS - WIDTH) * 2 // 3
        return f"M{x1} {y1}C{x1 + bend} {y1} {x2 - bend} {y2} {x2} {y2}m-6 -4l6 4l-6 4"


@dataclass(frozen=True, slots=True)
class Drawing:
    boxes: list[Box]
    arrows: list[Arrow]
    hues: dict[str, int]
    width: int
    height: int


def drawn(nodes: Mapping[str, Node], edges: Sequence[Edge], unseen: Sequence[Edge] = ()) -> Drawing:
    """`unseen` edges put one node to the right of another, and are not drawn."""
    sources: dict[str, list[str]] = {name: [] for name in nodes}
    for edge in (*edges, *unseen):
        sources[edge.target].append(edge.source)
    hues = {kind: hue % HUES for hue, kind in enumerate(dict.fromkeys(node.kind for node in nodes.values()))}
    boxes: dict[str, Box] = {}
    for across, column in sorted(_columns(sources).items()):
        # Each stands as near to its sources as those above it allow.
        wishes = {name: fmean([boxes[s].y for s in sources[name] if s in boxes] or [0]) for name in column}
        y = -DOWN
        for name in sorted(column, key=wishes.__getitem__):
            y = max(y + DOWN, round(wishes[name]))
            boxes[name] = Box(nodes[name], hues[nodes[name].kind], across * ACROSS, y)
    return Drawing(
        list(boxes.values()),
        [Arrow(boxes[edge.source], edge.relation, boxes[edge.target]) for edge in edges],
        hues,
        width=max((box.x + WIDTH for box in boxes.values()), default=0),
        height=max((box.y + HEIGHT for box in boxes.values()), default=0),
    )


def _columns(sources: Mapping[str, Sequence[str]]) -> dict[int, list[str]]:
    """By the longest path that leads to each. Imported memories can cite one another in a circle."""
    depths: dict[str, int] = {}
    waiting = list(sources)
    while waiting:
        ready = [name for name in waiting if all(source in depths for source in sources[name])]
        for name in ready or waiting[-1:]:
            depths[name] = 1 + max((depths.get(source, -1) for source in sources[name]), default=-1)
        waiting = [name for name in waiting if name not in depths]
    columns = defaultdict(list)
    for name in sources:
        columns[depths[name]].append(name)
    return columns
