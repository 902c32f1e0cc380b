import pytest

from agent.maintenance.imports.actions import import_path
from tests.agent.maintenance.imports.exports import as_bytes


@pytest.fixture(autouse=True)
def scratch_home(settings, tmp_path):
    settings.KAIRO_HOME, settings.KAIRO_EMBEDDER = tmp_path, ""
    settings.KAIRO_ARCHIVE_DIR = tmp_path / "archive"


@pytest.fixture
def file_of(tmp_path):
    def file_of(content, name="export.json"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(as_bytes(content))
        return path

    return file_of


@pytest.fixture
def bring(persona, file_of):
    """Imports bytes, text or a value as JSON, and gives the import's row."""

    def bring(content, name="export.json", into=persona):
        return import_path(into, file_of(content, name))

    return bring
