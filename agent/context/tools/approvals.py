"""A call that waits for the user. The decision is a row, so any process can take it."""

import time
from collections.abc import Iterable
from typing import Any

from django.core.cache import cache
from django.db.models import QuerySet
from django.utils import timezone

from agent.llm.errors import Cancelled
from agent.models import Approval, Turn
from agent.turn_state.running_turn import RunningTurn
from kairo_core.db.connections import release_connection
from kairo_core.errors import Conflict, Refused

Status = Approval.Status

PATIENCE_SECONDS = 600
POLL_SECONDS = 0.2


def await_approval(running: RunningTurn, server: str, tool: str, arguments: dict[str, Any]) -> None:
    """Returns if the user approves. Otherwise it raises what the model is to be told."""
    if not running.client.approves:
        running.notice(
            f"{server}'s tool {tool} was not run: it needs an approval that this client cannot give."
        )
        raise Refused("Not run: it needs the user's approval, which they can give in Kairo's chat page.")
    approval = Approval(persona=running.persona, turn=running.turn, server=server, tool=tool[:200])
    # The arguments are dialogue, perhaps off the record, so they are held only while they are needed.
    cache.set(_key(approval), arguments, PATIENCE_SECONDS)
    asked = {"id": str(approval.uid), "server": server, "tool": tool}
    try:
        approval.save()
        running.live.emit("approval", **asked, arguments=arguments, status=Status.PENDING.value)
        status = _decision(approval, running)
    finally:
        cache.delete(_key(approval))
    running.live.emit("approval", **asked, arguments=None, status=status)
    if running.live.cancellation.cancelled:
        raise Cancelled
    if status == Status.DENIED:
        raise Refused("Not run: the user denied this call. Do not try it again.")
    if status == Status.LAPSED:
        running.notice(f"{server}'s tool {tool} was not run: nobody approved it in time.")
        raise Refused("Not run: the user did not answer. Do not try it again.")


def decide_approval(approval: Approval, *, approve: bool) -> Approval:
    """The first decision stands. Giving the same one again is no error."""
    wanted = Status.APPROVED if approve else Status.DENIED
    _end(Approval.objects.filter(pk=approval.pk, turn__status=Turn.Status.RUNNING), wanted)
    approval.refresh_from_db()
    if approval.status != wanted:
        raise Conflict(f"This call no longer waits for a decision: it is {status_of(approval)}.")
    return approval


def status_of(approval: Approval) -> str:
    """A crash leaves the row pending, with no turn to wait for it."""
    orphaned = approval.status == Status.PENDING and not approval.turn.is_running
    return Status.LAPSED.value if orphaned else approval.status


def arguments_of(approval: Approval) -> dict[str, Any] | None:
    arguments: dict[str, Any] | None = (
        cache.get(_key(approval)) if status_of(approval) == Status.PENDING else None
    )
    return arguments


def drop_arguments(turns: Iterable[Turn]) -> None:
    cache.delete_many([_key(approval) for approval in Approval.objects.filter(turn__in=turns)])


def _decision(approval: Approval, running: RunningTurn) -> str:
    row, deadline = Approval.objects.filter(pk=approval.pk), time.monotonic() + PATIENCE_SECONDS
    # The row is gone if its session was deleted.
    while (status := row.values_list("status", flat=True).first() or Status.LAPSED.value) == Status.PENDING:
        release_connection()
        if running.live.cancellation.event.wait(POLL_SECONDS) or time.monotonic() > deadline:
            _end(row, Status.LAPSED)
    return status


def _end(approvals: QuerySet[Approval], status: Approval.Status) -> None:
    approvals.filter(status=Status.PENDING).update(status=status, decided_at=timezone.now())


def _key(approval: Approval) -> str:
    return f"approval:{approval.uid}"
