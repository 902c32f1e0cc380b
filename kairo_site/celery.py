"""The Celery app. In a cluster: `celery -A kairo_site worker` and `celery -A kairo_site beat`."""

import logging
import os
import sys

from celery import Celery, signals

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "kairo_site.settings")

_import_path = sys.path.copy()
app = Celery("kairo")
# Celery puts the working folder first on the path, where a stray memory.py would replace Kairo's own app.
sys.path[:] = _import_path

app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
# The current app is per thread. Without a default, other threads would send tasks to Celery's own broker.
app.set_default()


@signals.setup_logging.connect
def _keep_the_log_format(loglevel: int, **_: object) -> None:
    """Celery sets up logs of its own unless this signal has a receiver."""
    logging.getLogger("celery").setLevel(loglevel)
    logging.captureWarnings(True)


@signals.worker_init.connect
def _let_prefetched_messages_go(**_: object) -> None:
    """A worker that tries to hand them back to a Redis which has gone crashes. The sweep finds their work."""
    from kombu.transport.redis import Channel  # Only a worker needs it at its start.

    Channel.do_restore = False
