"""A real `kairo serve` on scratch data, and a user who talks to it over HTTP."""

import json
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from tests.model_server import MODEL
from tests.site.installation import Installation


class User:
    """One kept-alive connection."""

    def __init__(self, url: str, token: str) -> None:
        self._connection = HTTPConnection(urlsplit(url).netloc, timeout=120)
        self._headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

    def call(self, path: str, method: str = "", **body: Any) -> Any:
        content = json.dumps(body).encode() if body else None
        self._connection.request(
            method or ("POST" if body else "GET"), f"/api/v1/{path}", content, self._headers
        )
        response = self._connection.getresponse()
        answer = response.read()
        if response.status >= 300:
            raise SystemExit(f"{path} answered {response.status}: {answer[:300]!r}")
        return json.loads(answer)

    def say(self, session: str, text: str) -> None:
        turn = self.call(f"sessions/{session}/turns/", text=text)
        if turn["status"] != "accepted":
            raise SystemExit(f"A turn ended as {turn['status']}: {turn['error']}")

    def settle(self, every: float = 0.1) -> None:
        """Waits until the outbox and the embeddings are done."""
        time.sleep(every)
        while self.call("status/")["backlog"]:
            time.sleep(every)

    def hang_up(self) -> None:
        """The server closes an idle connection after a few seconds. The next call opens another."""
        self._connection.close()


@contextmanager
def installation(model_url: str, **settings: str) -> Iterator[Installation]:
    """In embedded mode, with the default embedder, and no rate limits or background model work."""
    defaults = {
        "KAIRO_MODEL_URL": model_url,
        "KAIRO_MODEL": MODEL,
        "KAIRO_CONTEXT_TOKENS": "16384",
        "KAIRO_REFLECTION": "off",
        "KAIRO_RATE_LIMITS": "off",
    }
    with tempfile.TemporaryDirectory() as folder, closing(Installation(Path(folder), defaults)) as kairo:
        del kairo.env["KAIRO_EMBEDDER"]
        kairo.env |= settings
        yield kairo


def token_of(kairo: Installation, name: str) -> str:
    return str(kairo.run("token", name, "--create").split()[-1])


def cpu_seconds(pid: int) -> float:
    """Of all the process's threads. It reads Linux's /proc."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / 100


def bytes_in(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
