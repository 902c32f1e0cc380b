"""Rate limits. They are counted in Django's cache, which the processes of a cluster share."""

import hashlib
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.core.cache import cache
from redis import RedisError
from rest_framework.exceptions import Throttled
from rest_framework.permissions import SAFE_METHODS
from rest_framework.throttling import BaseThrottle

from kairo_core.errors import KairoError

if TYPE_CHECKING:  # DRF imports this module while it defines APIView.
    from rest_framework.request import Request
    from rest_framework.views import APIView

WINDOW_SECONDS = 60


@dataclass(frozen=True)
class Rate:
    most: int
    what: str


TURNS = Rate(120, "turns")
REQUESTS = Rate(6_000, "requests")
FAILED_SIGN_INS = Rate(10, "failed sign-ins")


class TooFast(KairoError):
    def __init__(self, rate: Rate, wait: int) -> None:
        super().__init__(f"The limit is {rate.most:,} {rate.what} a minute. Try again in {wait} s.")
        self.wait = wait


def _spend(rate: Rate, who: object) -> str:
    """Counts one use in the minute that began with the first, and returns the counter's key.

    A counter, because DRF's own throttles read and rewrite a list of every request, which is slow at
    6,000 and loses counts when requests overlap.
    """
    window = "rate:" + hashlib.sha256(f"{rate.what}:{who}".encode(errors="replace")).hexdigest()[:32]
    now = time.time()
    try:
        began = cache.get_or_set(window, now, WINDOW_SECONDS) or now
        counter = f"{window}:{began}"
        cache.add(counter, 0, 2 * WINDOW_SECONDS)
        used = cache.incr(counter)
    except RedisError as error:
        raise KairoError("Kairo cannot reach Redis, where it counts the rate limits.") from error
    if used > rate.most:
        raise TooFast(rate, max(1, math.ceil(began + WINDOW_SECONDS - now)))
    return counter


def admit_turn(user: Any) -> None:
    """Counts a turn that does not come through the REST API, or raises `TooFast`."""
    if settings.KAIRO_RATE_LIMITS:
        _spend(TURNS, user.pk)


@contextmanager
def password_attempt(username: str, address: str) -> Iterator[None]:
    """Counts a failure against the name and the address, unless the block ends without an exception.

    The count comes first, so that guesses sent side by side cannot all slip under the limit.
    """
    suspects = (f"from {address}", f"as {username.casefold()}") if settings.KAIRO_RATE_LIMITS else ()
    counters = [_spend(FAILED_SIGN_INS, who) for who in suspects]
    yield
    for counter in counters:
        with suppress(ValueError):  # The counter has expired.
            cache.decr(counter)


class UserThrottle(BaseThrottle):
    """A write to a view whose `throttle_scope` is "turns" is a turn. Anything else is a request."""

    def allow_request(self, request: "Request", view: "APIView") -> bool:
        if not settings.KAIRO_RATE_LIMITS:
            return True
        is_turn = getattr(view, "throttle_scope", None) == "turns" and request.method not in SAFE_METHODS
        try:
            _spend(TURNS if is_turn else REQUESTS, request.user.pk or request.META.get("REMOTE_ADDR"))
        except TooFast as error:
            refusal: Any = Throttled(detail=str(error))
            # Set afterwards: it becomes Retry-After, and the constructor would repeat it in the message.
            refusal.wait = error.wait
            raise refusal from None
        return True
