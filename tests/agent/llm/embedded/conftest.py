import pytest

from agent.llm.embedded.convert import convert
from agent.llm.embedded.runtime import EmbeddedModel
from tests.agent.llm.embedded.fixtures import small_gguf  # noqa: F401
from tests.agent.llm.embedded.mock_hub import TEMPLATE, MockHub, tiny_model, write_folder


@pytest.fixture
def embedded(tmp_path):
    """Make runtimes of one installation, and stop them afterwards."""
    made = []

    def make(choice, **options):
        defaults = {"window": None, "threads": 1, "tools": None, "share_file": tmp_path / "model.json"}
        made.append(EmbeddedModel(str(choice), **defaults | options))
        return made[-1]

    yield make
    for model in reversed(made):
        model.stop()


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """Give model processes a mock hub and empty caches."""
    server = MockHub()
    for name in ("HF_HUB_OFFLINE", "HF_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HF_ENDPOINT", server.url)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for name in ("HOME", "XDG_CACHE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA", "HF_HOME", "HF_HUB_CACHE"):
        monkeypatch.setenv(name, str(tmp_path / "cache"))
    yield server
    server.close()


@pytest.fixture
def tiny_gguf(tmp_path):
    def make(name="tiny", template=TEMPLATE):
        target = tmp_path / f"{name}.gguf"
        convert(write_folder(tmp_path / name, tiny_model(template)), target, lambda *_: None)
        return target

    return make
