"""The model that a persona is bound to."""

import hashlib
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache as once
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.cache import cache
from redis import RedisError

from agent.llm.cancellation import Cancellation
from agent.llm.chat_completions import ChatCompletions
from agent.llm.client import list_models
from agent.llm.embedded.runtime import EmbeddedModel
from agent.llm.embedded.state import Phase, Served, Status
from agent.llm.errors import Cancelled
from agent.llm.server import Server
from agent.models import Connection
from agent.models.personas import DEFAULT_WINDOW
from agent.prompts.profile import Profile
from kairo_core.errors import KairoError

LEARNED_SECONDS = 3600
_starting = threading.Lock()


@dataclass(frozen=True, slots=True)
class Binding:
    server: Server
    profile: Profile

    def narrowed(self, window: int) -> "Binding":
        """After an overflow. Later turns start from the same window for a while, rather than overflow too."""
        self.learn("window", window)
        return replace(self, profile=replace(self.profile, window=window))

    def as_learned(self) -> "Binding":
        window = min(self.learned("window") or self.profile.window, self.profile.window)
        return replace(self, profile=replace(self.profile, window=window))

    def learn(self, lesson: str, value: object) -> None:
        with suppress(RedisError):
            cache.set(self._key(lesson), value, LEARNED_SECONDS)

    def learned(self, lesson: str) -> Any:
        with suppress(RedisError):  # At worst the lesson is learned again.
            return cache.get(self._key(lesson))

    def _key(self, lesson: str) -> str:
        named = f"{self.server.url} {self.profile.model} {self.profile.window}"
        return f"{lesson}:{hashlib.sha256(named.encode()).hexdigest()}"


def bind(
    connection: Connection | None, cancellation: Cancellation, on_wait: Callable[[], None] = lambda: None
) -> Binding:
    """Waits for the embedded model if it is still on its way, and calls `on_wait` first."""
    if connection:
        return of_connection(connection).as_learned()
    if settings.KAIRO_MODEL_URL:
        return _of_environment().as_learned()
    model = start_embedded()
    if model.status().phase is not Phase.READY:
        on_wait()
    if served := model.wait(cancellation.event):
        return of_served(served).as_learned()
    raise Cancelled


def of_connection(connection: Connection) -> Binding:
    if connection.locked:
        raise KairoError(connection.locked)
    profile = Profile(
        connection.model,
        connection.window,
        connection.tools,
        takes_temperature=connection.takes_temperature,
        dialect=ChatCompletions(connection.limit_parameter),
    )
    return Binding(Server(connection.url, connection.key, connection.name), profile)


def model_status(connection: Connection | None) -> Status:
    """What to tell the user about a persona's model. It contacts nothing."""
    if connection or settings.KAIRO_MODEL_URL:
        return Status(Phase.READY, connection.model if connection else settings.KAIRO_MODEL)
    return embedded().status()


@once
def embedded() -> EmbeddedModel:
    return EmbeddedModel(
        settings.KAIRO_MODEL,
        window=settings.KAIRO_CONTEXT_TOKENS,
        threads=settings.KAIRO_MODEL_THREADS,
        tools=settings.KAIRO_MODEL_TOOLS,
        share_file=settings.KAIRO_HOME / "model.json",
    )


def start_embedded(warm: Callable[[Served], None] | None = None) -> EmbeddedModel:
    with _starting:
        model = embedded()
    model.start(warm)
    return model


def stop_embedded() -> None:
    if embedded.cache_info().currsize:
        embedded().stop()
        embedded.cache_clear()


def of_served(served: Served) -> Binding:
    return Binding(
        Server(served.url, served.key), Profile(served.name, served.window, served.tools, served.small)
    )


def _of_environment() -> Binding:
    server = Server(settings.KAIRO_MODEL_URL, settings.KAIRO_MODEL_KEY)
    is_openai = urlsplit(server.url).hostname == "api.openai.com"
    profile = Profile(
        settings.KAIRO_MODEL or _only_model(server),
        settings.KAIRO_CONTEXT_TOKENS or DEFAULT_WINDOW,
        settings.KAIRO_MODEL_TOOLS is not False,
        dialect=ChatCompletions("max_completion_tokens" if is_openai else "max_tokens"),
    )
    return Binding(server, profile)


def _only_model(server: Server) -> str:
    names = list_models(server)
    if len(names) != 1:
        raise KairoError(
            f"Set KAIRO_MODEL to one of the server's models: {', '.join(names[:10]) or 'it has none'}."
        )
    return names[0]
