"""A model server on loopback that says what it is told to. It exists only while a demo is being made."""

import json
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from uuid import uuid4

NAME = "scripted-demo"


@dataclass(frozen=True, slots=True)
class Says:
    text: str
    # It stops there, and waits for the client to hang up.
    stalls: bool = False


@dataclass(frozen=True, slots=True)
class Calls:
    tool: str
    arguments: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Fails:
    message: str


Reply = Says | Calls | Fails


class ScriptedModel(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}/v1"
        self.key = uuid4().hex
        self.script: deque[Reply] = deque()


@contextmanager
def scripted_model() -> Iterator[ScriptedModel]:
    with ScriptedModel() as model:
        threading.Thread(target=model.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield model
        finally:
            model.shutdown()


class _Handler(BaseHTTPRequestHandler):
    server: ScriptedModel

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        script = self.server.script
        is_ours = self.headers.get("Authorization") == f"Bearer {self.server.key}"
        match script.popleft() if script and is_ours else Fails("The script has no reply for this."):
            case Fails(message):
                self._begin(HTTPStatus.BAD_REQUEST, "application/json")
                self.wfile.write(json.dumps({"error": {"message": message}}).encode())
            case Says(text, stalls):
                self._stream({"content": text}, None if stalls else "stop")
            case Calls(tool, arguments):
                function = {"name": tool, "arguments": json.dumps(arguments)}
                call = {"index": 0, "id": f"call_{uuid4().hex[:8]}", "type": "function", "function": function}
                self._stream({"tool_calls": [call]}, "tool_calls")

    def log_message(self, format: str, *args: Any) -> None:  # noqa: A002
        """The command's output is its own."""

    def _begin(self, status: HTTPStatus, kind: str) -> None:
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.end_headers()

    def _stream(self, delta: dict[str, Any], finish: str | None) -> None:
        self._begin(HTTPStatus.OK, "text/event-stream")
        chunk = {"model": NAME, "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}
        self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())
        if finish:
            self.wfile.write(b"data: [DONE]\n\n")
        else:
            with suppress(OSError):
                self.rfile.read(1)
