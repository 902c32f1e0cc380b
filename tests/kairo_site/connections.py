from contextlib import suppress

from kairo_core.errors import Conflict
from kairo_site.backups.databases import database


def nobody_else_is_connected():
    """A turn's threads close their connections a moment after it ends."""
    with suppress(Conflict):
        database().refuse_if_in_use()
        return True
