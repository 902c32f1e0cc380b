"""Calls a model and waits for its reply."""

import json
import random
import time
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from agent.llm.arrivals import Arrival, Ended, Failed
from agent.llm.assembler import Assembler
from agent.llm.cancellation import Cancellation
from agent.llm.errors import Cancelled, ModelError
from agent.llm.faults import BRIEF, Fault
from agent.llm.framing import Framing
from agent.llm.replies import Reply
from agent.llm.server import Server
from agent.llm.wire import as_object, as_objects, as_text, mend, parse
from kairo_core.limits import REQUEST_BYTES

if TYPE_CHECKING:
    from agent.llm.transport import Exchange


FIRST_TOKEN_SECONDS = 600.0  # A server may have to load its model, and then read the prompt on a CPU.
NEXT_TOKEN_SECONDS = 120.0  # Some servers hold a whole tool call back until it is complete.
USAGE_SECONDS = 2.0  # After the finish reason, only the token counts are still to come.
RELEASE_SECONDS = 0.05  # After [DONE], waiting for the end of the body keeps the connection reusable.
LISTING_SECONDS = 15.0
RETRY_PAUSES = (0.25, 0.75)
LONGEST_RETRY_PAUSE = 10.0

_RETRIED = {fault.code for fault in BRIEF}


def complete(
    server: Server,
    body: dict[str, Any],
    *,
    on_text: Callable[[str], None] = lambda _: None,
    cancellation: Cancellation,
) -> Reply:
    """Sends `body` as it is, and returns the reply or raises ModelError.

    `on_text` runs on this thread with the whole answer so far, each time that changes. It can shrink.
    """
    started = time.monotonic()
    content = json.dumps(body, separators=(",", ":")).encode()
    pauses = list(RETRY_PAUSES)
    while not cancellation.cancelled:
        attempt = _Attempt(server, started, on_text, cancellation)
        try:
            return attempt.run(content)
        except ModelError as error:
            error.reword(server.in_its_terms(error.summary))
            if attempt.assembler.output_chars or error.code not in _RETRIED or not pauses:
                raise
        # The jitter keeps calls that failed together from coming back together.
        pause = pauses.pop(0) * random.uniform(0.75, 1.25)
        asked = attempt.retry_after
        cancellation.event.wait(pause if asked is None else min(asked, LONGEST_RETRY_PAUSE))
    raise Cancelled


def list_models(server: Server) -> list[str]:
    """The names of the server's models, or ModelError. It tries once."""
    listing = parse(_fetch(server, "models"))
    if not isinstance(listing, list) and "data" not in as_object(listing):
        raise Fault.NOT_OPENAI.at(server)
    models = as_objects(as_object(listing).get("data", listing))
    return [mend(name) for model in models if (name := as_text(model.get("id")))]


def _exchange(server: Server, path: str, body: bytes | None = None) -> "Exchange":
    from agent.llm.transport import Exchange  # The SDK is slow to import, and most commands call no model.

    return Exchange(server, path, body)


def _fetch(server: Server, path: str) -> bytes:
    body, deadline = bytearray(), time.monotonic() + LISTING_SECONDS
    with _exchange(server, path) as exchange:
        while len(body) <= REQUEST_BYTES and (left := deadline - time.monotonic()) > 0:
            for arrival in exchange.take(left):
                if isinstance(arrival, Failed):
                    raise arrival.error
                if isinstance(arrival, Ended):
                    return bytes(body)
                body += arrival
    raise (Fault.TOO_LONG if len(body) > REQUEST_BYTES else Fault.UNAVAILABLE).at(server)


class _Attempt:
    """One request, read to its end."""

    def __init__(
        self, server: Server, started: float, on_text: Callable[[str], None], cancellation: Cancellation
    ) -> None:
        self._server, self._started = server, started
        self._on_text, self._cancellation = on_text, cancellation
        self._framing = Framing(server)
        self._shown = ""
        self._first_token_ms: int | None = None
        self.assembler = Assembler(server)
        self.retry_after: float | None = None

    def run(self, content: bytes) -> Reply:
        exchange = _exchange(self._server, "chat/completions", content)
        try:
            with exchange, self._cancellation.waking(exchange.wake):
                self._read(exchange)
        finally:
            # The last words and the failure may arrive together.
            self._show(self.assembler.text)
        reply = self.assembler.reply(first_token_ms=self._first_token_ms, total_ms=self._elapsed_ms())
        self._show(reply.text)
        return reply

    def _read(self, exchange: "Exchange") -> None:
        """Only progress moves the deadline: a server that sends nothing but pings has stalled."""
        deadline = time.monotonic() + FIRST_TOKEN_SECONDS
        while (left := deadline - time.monotonic()) > 0:
            arrivals, before = exchange.take(left), self._progress()
            self._stop_if_cancelled()
            ended = any(self._absorb(arrival) for arrival in arrivals)
            if self._progress() != before:
                self._show(self.assembler.text)
                self._stop_if_cancelled()
                deadline = time.monotonic() + self._patience()
            if ended:
                return
        if not self._is_over():
            raise (Fault.STALLED if self.assembler.output_chars else Fault.NO_FIRST_TOKEN).at(self._server)

    def _absorb(self, arrival: Arrival) -> bool:
        """Whether it was the last."""
        if isinstance(arrival, bytes):
            self._feed(self._framing.feed(arrival))
            return False
        if self._is_over():
            return True  # A connection that is lost now costs only the token counts.
        if isinstance(arrival, Failed):
            self.retry_after = arrival.retry_after
            raise arrival.error
        self._absorb_rest(arrival)
        return True

    def _absorb_rest(self, end: Ended) -> None:
        rest = list(self._framing.close())
        if self._framing.is_stream and None in rest:
            raise Fault.CUT.at(self._server)
        is_stream = self._framing.is_stream or (end.labelled_stream and not rest)
        if not is_stream and not any(as_object(body).keys() & {"choices", "error"} for body in rest):
            raise Fault.NOT_OPENAI.at(self._server)
        self._feed(rest)

    def _feed(self, chunks: Iterable[object]) -> None:
        for chunk in chunks:
            self.assembler.feed(chunk)
        if self._first_token_ms is None and self.assembler.output_chars:
            self._first_token_ms = self._elapsed_ms()

    def _show(self, text: str) -> None:
        if text != self._shown:
            self._shown = text
            self._on_text(text)

    def _stop_if_cancelled(self) -> None:
        if self._cancellation.cancelled:
            raise Cancelled

    def _progress(self) -> tuple[int, str, bool]:
        return self.assembler.output_chars, self.assembler.finish_reason, self._framing.done

    def _is_over(self) -> bool:
        return self._framing.done or bool(self.assembler.finish_reason)

    def _patience(self) -> float:
        if self._framing.done:
            return RELEASE_SECONDS
        return USAGE_SECONDS if self.assembler.finish_reason else NEXT_TOKEN_SECONDS

    def _elapsed_ms(self) -> int:
        return round((time.monotonic() - self._started) * 1000)
