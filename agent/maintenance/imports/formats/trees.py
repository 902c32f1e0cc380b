"""Puts a tree of messages in order. Only parents decide: replies are often stamped before their question."""

from collections import defaultdict
from datetime import datetime
from typing import Any

from agent.maintenance.imports.formats.fields import name_of, text_of
from agent.maintenance.imports.formats.times import EPOCH, time_of
from agent.maintenance.imports.found import Conversation, Node, Unreadable, key_of


def tree_of(
    product: str, nodes: list[Node], *, named: Any, current: Any, title: Any, created: Any, updated: Any
) -> Conversation:
    """The keyword arguments are the export's own values."""
    ordered = _parents_first(nodes)
    times = [node.at for node in ordered if node.at]
    created_at = time_of(created) or min(times, default=None)
    updated_at = max(filter(None, [time_of(updated), created_at, *times]), default=None)
    by_id = {node.id: node for node in ordered}
    for node in ordered:
        node.at = node.at or (by_id[node.parent].at if node.parent is not None else created_at)
    step = by_id.get(name_of(current)) or _newest_leaf(ordered)
    while step:
        step.active = True
        step = None if step.parent is None else by_id[step.parent]
    identity = [name_of(named)] if name_of(named) else _nameless(ordered, created_at)
    conflicts = sum(bool(node.text.strip()) and node.text != by_id[node.id].text for node in nodes)
    return Conversation(
        key_of(product, *identity), ordered, text_of(title), created_at, updated_at, conflicts=conflicts
    )


def _nameless(nodes: list[Node], created_at: datetime | None) -> list[Any]:
    first = next((node.external_id for node in nodes if node.external_id), "")
    if nodes and not (first or created_at):
        raise Unreadable("A conversation has no id and no time, so it cannot be told from others.")
    return [first, created_at]


def _parents_first(nodes: list[Node]) -> list[Node]:
    """A node whose parent is missing, or that closes a loop, becomes a root."""
    known = {node.id for node in nodes}
    children = defaultdict(list)
    # Time orders only the alternatives to one message, which an object's keys may list in any order.
    for node in sorted(nodes, key=lambda node: node.at or EPOCH):
        children[node.parent if node.parent in known else None].append(node)
    ordered: list[Node] = []
    seen: set[str] = set()
    for root in (*children[None], *nodes):
        if root.id in seen:
            continue
        root.parent, waiting = None, [root]
        while waiting:
            node = waiting.pop()
            if node.id not in seen:
                seen.add(node.id)
                ordered.append(node)
                waiting.extend(reversed(children[node.id]))
    return ordered


def _newest_leaf(nodes: list[Node]) -> Node | None:
    """Of the leaves that end some dialogue. The later in the file wins a tie."""
    parents = {node.parent for node in nodes}
    spoken: set[str | None] = set()
    for node in nodes:
        if node.text.strip() or node.parent in spoken:
            spoken.add(node.id)
    leaves = [node for node in reversed(nodes) if node.id in spoken and node.id not in parents]
    return max(leaves, key=lambda node: node.at or EPOCH, default=None)
