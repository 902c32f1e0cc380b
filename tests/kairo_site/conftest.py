import os
import threading
import uuid
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import psycopg
import pytest

from tests.kairo_site.installation import Installation


@pytest.fixture
def mode_settings():
    """Nothing on SQLite. In cluster mode, a new and empty PostgreSQL database."""
    url = os.environ.get("DATABASE_URL")
    if not url:
        yield {}
        return
    name = f"test_kairo_{uuid.uuid4().hex}"
    with psycopg.connect(url, autocommit=True) as postgres:
        postgres.execute(f"CREATE DATABASE {name}")
        own_url = urlsplit(url)._replace(path=f"/{name}").geturl()
        yield {"DATABASE_URL": own_url, "REDIS_URL": os.environ["REDIS_URL"]}
        postgres.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def endless_model():
    """The URL of a model server that begins each answer and never ends it."""
    release = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            self.wfile.write(b'data: {"choices": [{"index": 0, "delta": {"content": "One moment"}}]}\n\n')
            release.wait()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        yield f"http://127.0.0.1:{server.server_port}/v1"
        release.set()
        server.shutdown()


@pytest.fixture
def kairo(tmp_path, mode_settings, endless_model):
    model = {"KAIRO_MODEL_URL": endless_model, "KAIRO_MODEL": "endless", "KAIRO_CONTEXT_TOKENS": "8192"}
    with closing(Installation(tmp_path, mode_settings | model)) as installation:
        yield installation
