import pytest

from tests.agent.services.consolidation.minding import Scripted


@pytest.fixture
def mind(persona, settings):
    settings.KAIRO_EMBEDDER = ""
    return Scripted(persona)


@pytest.fixture
def reflecting(model, settings):
    """The scripted server, with background work on."""
    settings.KAIRO_REFLECTION = True
    return model
