"""Paths through a session's tree of messages."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from agent.models import Message, Session
from kairo_core.db.batches import batched

Row = TypeVar("Row", bound=Sequence[Any])


def path_to(leaf: int | None, rows: Iterable[Row]) -> list[Row]:
    """The rows from the oldest ancestor among them down to `leaf`. Each starts with its key and its parent's."""
    by_key = {row[0]: row for row in rows}
    path = []
    while leaf in by_key:
        path.append(by_key[leaf])
        leaf = by_key[leaf][1]
    return path[::-1]


def active_seqs(session: Session, from_depth: int = 0) -> set[int]:
    rows = session.messages.filter(depth__gte=from_depth).values_list("pk", "parent_id", "seq")
    return {seq for _, _, seq in path_to(session.leaf_id, rows)}


def ancestors_at(message: Message, depths: Collection[int]) -> list[Message]:
    """Oldest first, itself included. The tree is walked only if one of the depths has several messages."""
    own = Message.objects.filter(session=message.session_id, depth__lte=message.depth)
    found = [
        each
        for some in batched(sorted(depths))
        for each in own.filter(depth__in=some).select_related("text").order_by("depth")
    ]
    if len({each.depth for each in found}) == len(found):
        return found
    rows = own.filter(depth__gte=found[0].depth).values_list("pk", "parent_id")
    path = {pk for pk, _ in path_to(message.pk, rows)}
    return [each for each in found if each.pk in path]


@dataclass(frozen=True, slots=True)
class Switch:
    """The messages, by `seq`, that leave and join the active branch when it moves."""

    left: tuple[int, ...] = ()
    joined: tuple[int, ...] = ()


def switch_to(session: Session, message: Message) -> Switch:
    """For a turn that answers the message, and accounts for that one itself."""
    return Switch() if session.leaf_id in (message.pk, message.parent_id) else between(session, message)


def between(session: Session, message: Message) -> Switch:
    rows = list(session.messages.values_list("pk", "parent_id", "seq"))
    old, new = ({seq for _, _, seq in path_to(leaf, rows)} for leaf in (session.leaf_id, message.pk))
    return Switch(tuple(sorted(old - new)), tuple(sorted(new - old)))
