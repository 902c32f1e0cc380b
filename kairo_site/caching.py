"""The cache of cluster mode."""

from typing import Any, ClassVar

from django.core.cache.backends.redis import RedisCache


class SharedRedisCache(RedisCache):
    """Under ASGI Django makes a cache for each request, and each would open a connection of its own."""

    _clients: ClassVar[dict[tuple[str, ...], Any]] = {}

    @property
    def _cache(self) -> Any:
        backend: Any = self
        servers = tuple(backend._servers)
        if servers not in self._clients:
            self._clients[servers] = backend._class(backend._servers, **backend._options)
        return self._clients[servers]
