import pytest

from tests.agent.maintenance.erasure.looking import drain


@pytest.fixture(autouse=True)
def scratch_home(settings, tmp_path):
    settings.KAIRO_HOME = tmp_path / "home"
    settings.KAIRO_ARCHIVE_DIR = settings.KAIRO_HOME / "archive"
    settings.KAIRO_HOME.mkdir()


@pytest.fixture
def talk(idle_chat):
    """Says something, and delivers what that owes."""

    def say(text, *replies, **options):
        turn = idle_chat.say(text, *replies, **options)
        drain()
        return turn

    return say
