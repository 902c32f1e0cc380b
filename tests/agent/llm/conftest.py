import pytest

from agent.llm import client
from tests.model_server import ModelServer


@pytest.fixture
def wire(monkeypatch):
    """A model server of the test's own, so that no connection is left from another test."""
    monkeypatch.setattr(client, "RETRY_PAUSES", (0, 0))
    with ModelServer() as server:
        yield server
