from datetime import timedelta

import pytest
from django.utils import timezone

from frames.rules import bounds


@pytest.fixture
def small_caps(monkeypatch):
    for name, cap in {"MAX_FIELDS": 6, "MAX_DURABLE": 3, "MAX_ACTIVE_MEMORIES": 1}.items():
        monkeypatch.setattr(bounds, name, cap)


@pytest.fixture
def wait(monkeypatch):
    """Moves the clock on."""

    def move(**span):
        earlier = timezone.now
        monkeypatch.setattr(timezone, "now", lambda: earlier() + timedelta(**span))

    return move
