"""The Django project: settings, URLs, ASGI, the Celery app and the `kairo` command."""
