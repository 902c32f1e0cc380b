"""Cuts a response's bytes into JSON documents: the events of a stream, or one plain body."""

from collections.abc import Iterator

from agent.llm.faults import Fault
from agent.llm.server import Server
from agent.llm.wire import as_object, parse
from kairo_core.limits import REQUEST_BYTES

_BYTE_ORDER_MARK = b"\xef\xbb\xbf"


class Framing:
    """Goes by the bytes, since servers and proxies mislabel both kinds of body.

    The SDK's decoder would not do: it has no size limit, and drops the `error:` lines of llama.cpp.
    """

    def __init__(self, server: Server) -> None:
        self._server = server
        self._unread = bytearray()
        self._event = bytearray()
        self._event_is_error = False
        self._opening = b""
        self.is_stream = False
        self.done = False

    def feed(self, data: bytes) -> Iterator[object]:
        self._unread += data
        self._opening = self._opening or data.lstrip(_BYTE_ORDER_MARK + b" \t\r\n")[:1]
        if len(self._unread) + len(self._event) > REQUEST_BYTES:
            raise Fault.TOO_LONG.at(self._server)
        if not self._is_plain and b"\n" in data:
            *lines, self._unread = self._unread.split(b"\n")
            for line in lines:
                yield from self._read_line(bytes(line))

    def close(self) -> Iterator[object]:
        """What is left when the body ends: a plain body, or a last event with no blank line after it."""
        if self._is_plain:
            yield parse(bytes(self._unread).lstrip(_BYTE_ORDER_MARK))
        else:
            yield from self.feed(b"\n\n")

    @property
    def _is_plain(self) -> bool:
        return self._opening in (b"{", b"[")

    def _read_line(self, line: bytes) -> Iterator[object]:
        name, _, value = line.removeprefix(_BYTE_ORDER_MARK).partition(b":")
        value = value.strip()
        if self.done:
            return
        if not line.strip():
            yield from self._end_event()
        elif name == b"data" and value == b"[DONE]":
            yield from self._end_event()
            self.is_stream = self.done = True
        elif name in (b"data", b"error"):
            self.is_stream = True
            self._event += value + b"\n"
            self._event_is_error |= name == b"error"
        elif name == b"event":
            self._event_is_error = value == b"error"

    def _end_event(self) -> Iterator[object]:
        data, is_error = bytes(self._event).strip(), self._event_is_error
        self._event, self._event_is_error = bytearray(), False
        if not data:
            return
        document = parse(data)
        if is_error and not as_object(document).get("error"):
            document = {"error": document or data.decode(errors="replace")}
        yield document
