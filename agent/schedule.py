"""What Celery beat sends, and how often."""

from datetime import timedelta
from typing import Any

SCHEDULE: dict[str, dict[str, Any]] = {
    "Sweep for pending work": {"task": "agent.tasks.sweep", "schedule": timedelta(seconds=5)},
}
