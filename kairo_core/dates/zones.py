"""The time zone in which a user's days begin and end."""

from typing import Any
from zoneinfo import ZoneInfo

DEFAULT_ZONE = "UTC"


def zone_of(user: Any) -> ZoneInfo:
    """From the user's `account`, if they have one. It costs no query after `select_related("account")`."""
    account = getattr(user, "account", None)
    return ZoneInfo(account.time_zone if account else DEFAULT_ZONE)
