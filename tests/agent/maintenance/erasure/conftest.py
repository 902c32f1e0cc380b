import pytest

from tests.agent.maintenance.erasure.looking import drain


@pytest.fixture(autouse=True)
def scratch_home(scratch_home):
    """Every test of erasure looks through the files."""


@pytest.fixture
def talk(idle_chat):
    """Says something, and delivers what that owes."""

    def say(text, *replies, **options):
        turn = idle_chat.say(text, *replies, **options)
        drain()
        return turn

    return say
