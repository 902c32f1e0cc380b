import pytest

from agent.llm.embedded.hub import HubRefused, HubUnreachable
from agent.llm.embedded.sources import Finder

SMALL_REPO = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="session")
def small_gguf():
    """The path of SmolLM2-135M, downloaded and converted once into the user's cache."""
    try:
        return Finder(progress=lambda *_: None, announce=lambda _: None).find(SMALL_REPO).path
    except (HubRefused, HubUnreachable) as error:
        pytest.skip(f"This test needs a real model. {error}")
