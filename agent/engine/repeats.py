"""What is noted for a while about a client's request: the turn that answers it, and whether its client has left."""

import hmac
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.core.cache import cache
from django.db.models import Exists, OuterRef

from agent.engine.actions import await_turn, cancel_turn, readable
from agent.models import Turn
from kairo_core.models import Head, Persona

NOTED_SECONDS = 3600
# If a process dies while it starts a turn, the repeats wait this long.
STARTING_SECONDS = 30
POLL_SECONDS = 0.02


def fingerprint(persona: Persona, *request: str) -> str:
    """Salted, since a plain hash would let someone confirm a guess at erased words."""
    salt = cache.get_or_set(_salt_key(persona), secrets.token_bytes, None) or secrets.token_bytes()
    return f"completion:{hmac.digest(salt, repr(request).encode(), 'sha256').hex()}"


def forget_all(persona: Persona) -> None:
    cache.delete(_salt_key(persona))


@contextmanager
def alone(request: str) -> Iterator[None]:
    """Holds back a repeat that arrives before the first request's turn has been noted."""
    while not cache.add(f"{request}:starting", True, STARTING_SECONDS):
        time.sleep(POLL_SECONDS)
    try:
        yield
    finally:
        cache.delete(f"{request}:starting")


def note_turn(request: str, turn: Turn) -> None:
    cache.set(request, turn.uid, NOTED_SECONDS)


def forget(request: str) -> None:
    """Should this request be refused, its retry must not get the answer to the same words said earlier."""
    cache.delete(request)


def turn_for(request: str) -> Turn | None:
    if not (uid := cache.get(request)):
        return None
    # A command that erases cannot reach an embedded server's cache, which may still hold the turn's tool calls.
    erased_since = Head.objects.filter(persona=OuterRef("persona"), fence__gt=OuterRef("created_at"))
    return readable(Turn.objects.filter(~Exists(erased_since), uid=uid, session__deleted_at=None)).first()


def note_abandoned(turn: UUID) -> None:
    cache.set(f"abandoned:{turn}", True, NOTED_SECONDS)


def stopped_if_abandoned(turn: Turn) -> Turn:
    """A turn outlives its stream. But a client that hung up and then writes again has pressed Stop."""
    if turn.is_running and cache.get(f"abandoned:{turn.uid}"):
        cancel_turn(turn)
        return await_turn(turn)
    return turn


def _salt_key(persona: Persona) -> str:
    return f"completion-salt:{persona.uid}"
