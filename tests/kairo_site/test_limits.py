"""Every limit, on one real server whose peak memory is measured."""

import http.client
import io
import json
import re
import zipfile
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

import httpx2 as httpx
import pytest
from django.core.cache import cache

from kairo_core import limits
from tests.model_server import calls
from tests.waiting import PATIENCE, wait_for

# The longest request is held as bytes, as text and parsed, and the allocator keeps some of each.
MOST_GROWTH = 8 * limits.REQUEST_BYTES
PERSONA = "personas/kairo/"
LONG_MESSAGE, LONG_LINE = "🙂" * 1_000_001, "x" * 2001


@pytest.fixture
def _own_counters():
    """In cluster mode they are in Redis, which outlasts the server."""
    cache.clear()
    yield
    cache.clear()


def peak_of(server):
    return 1024 * int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())[1])


def announce(api, path, size):
    """Declares a body and sends none of it."""
    url = urlsplit(str(api.base_url.join(path)))
    with closing(http.client.HTTPConnection(url.netloc, timeout=PATIENCE)) as connection:
        connection.request("POST", url.path, headers={**api.headers, "content-length": str(size)})
        response = connection.getresponse()
        return httpx.Response(response.status, content=response.read())


def zip_that_unpacks_to(size):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("conversations.json", "[]")
        archive.filelist[0].file_size = size
    return packed.getvalue()


def refusals(api, session):
    """The words that name each limit, the status, and the answer."""
    turns, as_json = f"sessions/{session}/turns/", {"Content-Type": "application/json"}
    said = [{"role": "user", "text": "Hello"}, {"role": "user", "text": LONG_MESSAGE}]
    chat = {"model": "kairo", "messages": [{"role": "user", "content": LONG_MESSAGE}]}
    yield "1,000,000", 413, api.post(turns, content=json.dumps({"text": LONG_MESSAGE}), headers=as_json)
    yield "1,000,000", 413, api.post(f"sessions/{session}/messages/", json={"messages": said})
    yield "1,000,000", 413, api.post(api.base_url.join("/v1/chat/completions"), json=chat)
    yield "1,000,000", 413, api.post(f"{PERSONA}memories/", json={"kind": "raw", "text": LONG_MESSAGE})
    yield "1,000,000", 413, announce(api, turns, 1024**3)
    for path in ("recall", "archive", "memories", "journal", "documents/search"):
        yield "2000", 400, api.get(f"{PERSONA}{path}/", params={"q": LONG_LINE})
    field = {"dimension": "beliefs", "key": "k", "value": LONG_LINE, "reason": "Because"}
    yield "2000", 400, api.post(f"{PERSONA}frame/corrections/", json=field)
    for depth in (limits.JSON_DEPTH, 5_000_000):
        nested = '{"text": "Hello", "more": ' + "[" * depth + "]" * depth + "}"
        yield "64 levels", 413, api.post(turns, content=nested, headers=as_json)
    for path in (f"{PERSONA}imports/", "persona-imports/"):
        yield "4 GiB", 413, announce(api, path, limits.IMPORT_BYTES + 1)
    yield "50 MiB", 413, announce(api, f"{PERSONA}documents/", 1024**3)
    document = {"file": ("big.txt", b"x" * (limits.DOCUMENT_BYTES + 1))}
    yield "50 MiB", 413, api.post(f"{PERSONA}documents/", files=document)


def stored(api):
    lists = ("sessions/", *(f"{PERSONA}{name}/" for name in ("memories", "documents", "archive")))
    return api.get(f"{PERSONA}verify/").json()["head"], [
        len(api.get(each).json()["results"]) for each in lists
    ]


def first_refusal(send, most):
    return next((n, answer) for n in range(1, most + 2) if (answer := send()).status_code == 429)


@pytest.mark.usefixtures("_own_counters")
def test_each_limit_is_named_costs_little_memory_and_stores_nothing(
    kairo, model_server, request, record_property
):
    request.addfinalizer(model_server.reset)
    server = kairo.serve(KAIRO_MODEL_URL=model_server.url, KAIRO_REFLECTION="off")
    options = {"timeout": PATIENCE, "trust_env": False}
    with httpx.Client(base_url=f"{kairo.url}api/v1/", **options) as api, httpx.Client(**options) as browser:
        browser.get(kairo.links[0], follow_redirects=True)
        csrf = {"X-CSRFToken": browser.cookies["csrftoken"]}
        token = browser.post(api.base_url.join("tokens/"), headers=csrf).json()
        api.headers["Authorization"] = f"Bearer {token['secret']}"
        session = api.post("sessions/").json()["id"]

        model_server.script(*[calls("recall", query="more")] * 9)
        turn = api.post(f"sessions/{session}/turns/", json={"text": "Go on for ever."}).json()
        assert (turn["status"], len(model_server.requests)) == ("failed", 8)
        assert "8 calls" in turn["error"]
        wait_for(lambda: api.get("status/").json()["backlog"] == 0)
        before, peak = stored(api), peak_of(server)

        for named, status, answer in refusals(api, session):
            assert (answer.status_code, named in answer.text) == (status, True), answer.text[:300]

        bomb = {"file": ("export.zip", zip_that_unpacks_to(limits.IMPORT_BYTES + 1))}
        run = api.post(f"{PERSONA}imports/", files=bomb).json()
        assert "4 GiB" in wait_for(lambda: api.get(f"imports/{run['id']}/").json()["error"])

        _, answer = first_refusal(lambda: api.post(f"sessions/{session}/turns/"), 120)
        assert "120 turns a minute" in answer.text
        guess = {"username": "owner", "password": "wrong"}
        tries, answer = first_refusal(
            lambda: browser.post(f"{kairo.url}accounts/sign-in/", data=guess, headers=csrf), 10
        )
        assert (tries, "10 failed sign-ins a minute" in answer.text) == (11, True)

        assert stored(api) == before
        record_property("growth", growth := peak_of(server) - peak)
        assert growth < MOST_GROWTH
        wait_for(lambda: not list((kairo.home / "uploads").iterdir()))
    assert "Traceback" not in kairo.log.read_text()
