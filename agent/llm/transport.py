"""HTTP exchanges, run on one background event loop and read from any thread.

A thread that is blocked on a socket cannot be interrupted. One that is blocked on a queue can, and the loop
then closes the connection, which is how a server learns to stop generating.
"""

import asyncio
import os
import threading
from queue import Empty, SimpleQueue
from typing import Self

import anyio
import httpx2
import openai

from agent.llm.arrivals import Arrival, Ended, Failed
from agent.llm.errors import ModelError
from agent.llm.faults import Fault, refusal
from agent.llm.server import Server

CONNECT_SECONDS = 10
ERROR_BODY_BYTES = 65_536
POOL = httpx2.Limits(max_connections=None, max_keepalive_connections=64, keepalive_expiry=60)


class Exchange:
    """One request, a POST if it has a body. Leaving the block closes a connection that is still in use."""

    def __init__(self, server: Server, path: str, body: bytes | None = None) -> None:
        self._server, self._path, self._body = server, path, body
        self._arrivals: SimpleQueue[Arrival] = SimpleQueue()
        self._scope: anyio.CancelScope | None = None
        self._abandoned = False

    def __enter__(self) -> Self:
        self._loop, client = _background.serving(self._server)
        self._running = asyncio.run_coroutine_threadsafe(self._run(client), self._loop)
        return self

    def __exit__(self, *_: object) -> None:
        if not self._running.done():
            self._loop.call_soon_threadsafe(self._abandon)

    def take(self, seconds: float) -> list[Arrival]:
        """Everything that is waiting, or else the next to arrive; nothing if the time runs out."""
        try:
            first = self._arrivals.get(timeout=max(seconds, 0))
        except Empty:
            return []
        return [first, *(self._arrivals.get() for _ in range(self._arrivals.qsize()))]

    def wake(self) -> None:
        self._arrivals.put(b"")

    def _abandon(self) -> None:
        # Task.cancel() would not do: anyio can swallow it while connecting, and it interrupts clean-up.
        self._abandoned = True
        if self._scope:
            self._scope.cancel()

    async def _run(self, client: "_Client") -> None:
        with anyio.CancelScope() as self._scope:
            try:
                if not self._abandoned:
                    self._arrivals.put(await self._relay(client))
            except Exception as error:  # The reader would wait in vain, so it is given even a bug to raise.
                self._arrivals.put(self._failure(error))

    async def _relay(self, client: "_Client") -> Ended:
        # Asking for the bare response skips the SDK's work on each message and chunk.
        url, bare = client.url_of(self._path), httpx2.Response
        if self._body is None:
            request = client.get(url, cast_to=bare, stream=True)
        else:
            request = client.post(url, cast_to=bare, content=self._body, stream=True)
        response = await request
        assert isinstance(response, httpx2.Response)
        try:
            async for data in response.aiter_bytes():
                self._arrivals.put(data)
        finally:
            with anyio.CancelScope(shield=True):
                await response.aclose()
        return Ended(labelled_stream="event-stream" in response.headers.get("content-type", ""))

    def _failure(self, error: Exception) -> Failed:
        if isinstance(error, _Refused):
            return Failed(refusal(self._server, error.status, error.body), error.retry_after)
        if not isinstance(error, openai.APIConnectionError | httpx2.HTTPError | OSError):
            return Failed(error)
        cause = error.__cause__ if isinstance(error, openai.APIConnectionError) else error
        if not isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
            return Failed(Fault.CUT.at(self._server))
        fault = Fault.TLS if "SSL" in str(cause) or "certificate" in str(cause) else Fault.UNREACHABLE
        return Failed(fault.at(self._server))


class _Refused(openai.OpenAIError):
    def __init__(self, response: httpx2.Response, body: bytes) -> None:
        self.status, self.body = response.status_code, body
        wait = response.headers.get("retry-after", "")
        self.retry_after = float(wait) if wait.replace(".", "", 1).isdecimal() else None


async def _raise_if_refused(response: httpx2.Response) -> None:
    """Comes before the SDK's own check, which would read an error's body however long it is."""
    if not response.is_success:
        body = b""
        async for data in response.aiter_bytes():
            body += data
            if len(body) > ERROR_BODY_BYTES:
                break
        raise _Refused(response, body)


class _Client(openai.AsyncOpenAI):
    def __init__(self, server: Server) -> None:
        url = httpx2.URL(server.url.strip())
        self._root = url.copy_with(username=None, password=None)
        http = httpx2.AsyncClient(
            auth=(url.username, url.password) if url.userinfo else None,
            limits=POOL,
            # A client that is given its transport ignores the environment's proxies.
            transport=httpx2.AsyncHTTPTransport(limits=POOL) if server.is_loopback else None,
            event_hooks={"response": [_raise_if_refused]},
        )
        super().__init__(
            base_url=self._root,
            api_key=server.key.strip() or "none",  # The SDK needs one, and would take OPENAI_API_KEY.
            admin_api_key="",
            http_client=http,
            max_retries=0,
            timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
        )

    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        """Leaves out what the SDK takes from OPENAI_* variables, and what it tells about this machine."""
        return {"Content-Type": "application/json", "User-Agent": "Kairo", **self.auth_headers}

    def url_of(self, path: str) -> str:
        base, mark, query = str(self._root).partition("?")
        return f"{base.rstrip('/')}/{path}{mark}{query}"


class _Background:
    """The loop, and a client with its open connections for each server."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._lock = threading.Lock()
        self._loop: asyncio.AbstractEventLoop | None = None
        self._clients: dict[Server, _Client] = {}

    def serving(self, server: Server) -> tuple[asyncio.AbstractEventLoop, _Client]:
        with self._lock:
            if self._loop is None:
                self._loop = asyncio.new_event_loop()
                threading.Thread(target=self._loop.run_forever, name="model-wire", daemon=True).start()
            if server not in self._clients:
                self._clients[server] = _connect(server)
            return self._loop, self._clients[server]


def _connect(server: Server) -> _Client:
    server.check()
    try:
        return _Client(server)
    except (httpx2.InvalidURL, ValueError, ImportError, OSError):
        raise ModelError(
            f"No connection to the model server at {server.address} can be set up. "
            "Check KAIRO_MODEL_URL, and the environment's proxy and certificate variables.",
            code="bad_url",
        ) from None


_background = _Background()
if hasattr(os, "register_at_fork"):  # A forked Celery worker inherits the loop, but not its thread.
    os.register_at_fork(after_in_child=_background.reset)
