"""Points Django at scratch data."""

import os
from pathlib import Path


def start_django(home: Path | str, *, database_url: str = "", migrate: bool = True) -> None:
    """On SQLite in `home` unless a database is named, and on one thread."""
    os.environ.update(KAIRO_HOME=str(home), DJANGO_SETTINGS_MODULE="kairo_site.settings")
    os.environ.update(DATABASE_URL=database_url, OPENBLAS_NUM_THREADS="1")
    if not database_url:
        os.environ["REDIS_URL"] = ""
    import django
    from django.core.management import call_command

    Path(home).mkdir(parents=True, exist_ok=True)
    django.setup()
    if migrate:
        call_command("migrate", verbosity=0, skip_checks=True)
