import pytest
from django.core.cache import cache

from agent.services.accounts.users import add_user, ensure_owner, set_password

PASSWORD = "a quiet orchard"


@pytest.fixture(autouse=True)
def _fresh_limits(db, settings):
    settings.KAIRO_RATE_LIMITS = True
    cache.clear()


@pytest.fixture
def ada():
    user = add_user("ada")
    set_password(user, PASSWORD)
    return user


@pytest.fixture
def owner():
    return ensure_owner()
