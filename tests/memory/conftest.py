import os
import uuid
from itertools import count

import pytest
from django.utils import timezone

from memory.capture import Utterance, capture
from memory.embedding import EmbedderUnavailable, get_embedder
from memory.embedding.files import DEFAULT
from tests.memory.stack import Stack


@pytest.fixture
def no_embedder(settings):
    settings.KAIRO_EMBEDDER = ""


@pytest.fixture
def embedder(settings):
    settings.KAIRO_EMBEDDER = DEFAULT
    try:
        return get_embedder(await_download=True)
    except EmbedderUnavailable as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))


@pytest.fixture
def say(persona):
    """Captures one session, in which the user and the assistant take turns."""
    numbers = count()

    def say(*texts, to=persona, at=None, speakers=("user", "assistant")):
        thread, said_at = uuid.uuid4(), at or timezone.now()
        said = [
            Utterance(f"message:{next(numbers)}", thread, place, speakers[place % 2], text, said_at)
            for place, text in enumerate(texts)
        ]
        capture(to, said)
        return said

    return say


@pytest.fixture
def stack(persona, no_embedder):
    return Stack(persona)
