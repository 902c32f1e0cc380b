"""What is noted for a while about a request: the turn that answers it, and whether its client has left."""

import hashlib
from uuid import UUID

from django.core.cache import cache

from agent.completions.wire import ChatRequest
from agent.models import Turn
from agent.turns.actions import await_turn, cancel_turn, readable
from kairo_core.models import Persona

NOTED_SECONDS = 3600


def fingerprint(persona: Persona, request: ChatRequest, *headers: str) -> str:
    whole = repr((persona.uid, headers, request.model_dump_json()))
    return f"completion:{hashlib.sha256(whole.encode()).hexdigest()}"


def note_turn(request: str, turn: Turn) -> None:
    cache.set(request, turn.uid, NOTED_SECONDS)


def forget(request: str) -> None:
    """Should this request be refused, its retry must not get the answer to the same words said earlier."""
    cache.delete(request)


def turn_for(request: str) -> Turn | None:
    uid = cache.get(request)
    return readable(Turn.objects.filter(uid=uid, session__deleted_at=None)).first() if uid else None


def note_abandoned(turn: UUID) -> None:
    cache.set(f"abandoned:{turn}", True, NOTED_SECONDS)


def stopped_if_abandoned(turn: Turn) -> Turn:
    """A turn outlives its stream. But a client that hung up and then writes again has pressed Stop."""
    if turn.is_running and cache.get(f"abandoned:{turn.uid}"):
        cancel_turn(turn)
        return await_turn(turn)
    return turn
