import asyncio
import json
from tempfile import SpooledTemporaryFile

import pytest

from agent.services.accounts.tokens import issue_token
from kairo_core import limits
from kairo_site import bodies

IMPORTS = "/api/v1/personas/kairo/imports/"
CHUNK = b"x" * 2**20
LARGE = limits.REQUEST_BYTES // len(CHUNK) + 2


def post(path, chunks, **headers):
    """The status, the answer, and how many chunks the server took."""
    taken, sent = [], []

    async def receive():
        if len(taken) == chunks:
            await asyncio.Future()
        taken.append(CHUNK)
        return {"type": "http.request", "body": CHUNK, "more_body": len(taken) < chunks}

    async def send(message):
        sent.append(message)

    named = [(name.replace("_", "-").encode(), str(value).encode()) for name, value in headers.items()]
    scope = {"type": "http", "method": "POST", "path": path, "headers": [(b"host", b"localhost"), *named]}
    asyncio.run(bodies.Handler()(scope, receive, send))
    return sent[0]["status"], json.loads(sent[1]["body"]), len(taken)


@pytest.mark.parametrize(
    ("path", "size", "named"),
    [
        ("/api/v1/sessions/", limits.REQUEST_BYTES + 1, "1,000,000 characters"),
        (IMPORTS, limits.IMPORT_BYTES + 1, "4 GiB"),
        ("/api/v1/personas/kairo/documents/", 2 * limits.DOCUMENT_BYTES, "50 MiB"),
    ],
)
def test_a_body_that_declares_too_much_is_refused_unread(path, size, named):
    status, answer, taken = post(path, 1, content_length=size)
    assert (status, taken) == (413, 0)
    assert named in answer["detail"]


def test_a_body_that_declares_nothing_is_cut_off_at_the_limit():
    status, _, taken = post("/api/v1/sessions/", 10 * LARGE)
    assert (status, taken) == (413, LARGE - 1)


def test_only_a_known_user_can_spool_an_upload_and_that_is_under_home(
    transactional_db, user, client, settings, monkeypatch
):
    folders = []

    class Watched(SpooledTemporaryFile):
        def rollover(self):
            folders.append(self._TemporaryFileArgs["dir"])
            super().rollover()

    monkeypatch.setattr(bodies, "SpooledTemporaryFile", Watched)
    size = {"content_length": LARGE * len(CHUNK)}
    assert post(IMPORTS, LARGE, **size, authorization="Bearer wrong")[::2] == (401, 0)
    assert post(IMPORTS, LARGE)[0] == 401
    assert folders == []
    client.force_login(user)
    cookie = f"{settings.SESSION_COOKIE_NAME}={client.session.session_key}"
    assert post(IMPORTS, LARGE, **size, cookie=cookie)[2] == LARGE
    assert post(IMPORTS, LARGE, **size, authorization=f"Bearer {issue_token(user)}")[2] == LARGE
    assert folders == [str(settings.KAIRO_HOME / "uploads")] * 2
