"""Static files, served from where they are installed, so there is no collectstatic step."""

from typing import Any

from django.conf import settings
from django.contrib.staticfiles.finders import get_finders
from servestatic import ServeStaticASGI


def with_static_files(application: Any) -> Any:
    """Answers for static files ahead of Django. Any other request pays one dictionary look-up."""
    # File names carry no hash, so browsers must revalidate or they would run scripts from before an upgrade.
    server = ServeStaticASGI(application, max_age=0, autorefresh=settings.DEBUG, allow_all_origins=False)
    storages = [storage for finder in get_finders() for storage in getattr(finder, "storages", {}).values()]
    # A later folder replaces an earlier one's files, while Django's rule is that the first one wins.
    for storage in reversed(storages):
        server.add_files(storage.location, prefix=settings.STATIC_URL)
    return server
