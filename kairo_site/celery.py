"""The Celery app. In a cluster: `celery -A kairo_site worker` and `celery -A kairo_site beat`."""

import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "kairo_site.settings")

app = Celery("kairo")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
# The current app is per thread. Without a default, other threads would send tasks to Celery's own broker.
app.set_default()
