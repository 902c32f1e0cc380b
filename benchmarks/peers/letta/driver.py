"""A Letta server with one agent, and a client that talks to it over HTTP."""

import json
import logging
import os
import threading
import time
from contextlib import closing
from http.client import HTTPConnection
from typing import Any
from unittest.mock import patch

import sqlalchemy
import uvicorn

from benchmarks.peers.serving import serve

# Its wheel has no migrations, so the tables come from its models. These are what the migrations add to them.
BEFORE_TABLES = "CREATE EXTENSION vector; CREATE SEQUENCE message_seq_id"
AFTER_TABLES = "ALTER TABLE messages ALTER sequence_id SET DEFAULT nextval('message_seq_id')"


class Agent:
    def __init__(self, folder: str, model_url: str, database_port: int, port: int) -> None:
        os.chdir(folder)  # It writes its schema into the working folder.
        self.port = port
        self.database = sqlalchemy.create_engine(f"postgresql+pg8000://postgres@127.0.0.1:{database_port}")
        self._create_tables()
        self._start_server()
        model = {"model": "scripted", "model_endpoint_type": "openai", "model_endpoint": model_url}
        self.agent = self._post(
            "agents/",
            llm_config={**model, "context_window": 16_384},
            memory_blocks=[{"label": "persona", "value": "A companion."}, {"label": "human", "value": ""}],
        )["id"]

    def say(self, text: str) -> float:
        """Returns when it began, on the clock that every process shares."""
        began = time.monotonic()
        answer = self._post(f"agents/{self.agent}/messages", input=text)
        if answer["stop_reason"]["stop_reason"] != "end_turn":
            raise RuntimeError(f"A turn ended as {answer['stop_reason']}")
        return began

    def stored_bytes(self) -> int:
        with self.database.connect() as connection:
            return int(connection.exec_driver_sql("SELECT pg_database_size('postgres')").scalar_one())

    def _create_tables(self) -> None:
        from letta.orm import Base

        with self.database.begin() as connection:
            connection.exec_driver_sql(BEFORE_TABLES)
            Base.metadata.create_all(connection)
            connection.exec_driver_sql(AFTER_TABLES)

    def _start_server(self) -> None:
        from letta.server.rest_api.app import app

        logging.disable(logging.WARNING)
        server = uvicorn.Server(uvicorn.Config(app, port=self.port, access_log=False))
        thread = threading.Thread(target=server.run, daemon=True)
        # It would download a sentence splitter, which no turn uses.
        with patch("nltk.download"):
            thread.start()
            while not server.started and thread.is_alive():
                time.sleep(0.1)

    def _post(self, path: str, **body: Any) -> Any:
        with closing(HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request(
                "POST", f"/v1/{path}", json.dumps(body).encode(), {"Content-Type": "application/json"}
            )
            response = connection.getresponse()
            if response.status >= 300:
                raise RuntimeError(f"{path} answered {response.status}: {response.read()[:500]!r}")
            return json.loads(response.read())


if __name__ == "__main__":
    serve(Agent)
