"""The ASGI application: pages and the API, sockets, and the start and end of the process."""

import asyncio
import os
from typing import Any

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "kairo_site.settings")
django.setup(set_prefix=False)

# These import models, which the line above has made ready.
from channels.db import database_sync_to_async  # noqa: E402
from channels.routing import ProtocolTypeRouter  # noqa: E402

from agent.interfaces import lifecycle  # noqa: E402
from agent.interfaces.web.urls import socket_routes  # noqa: E402
from kairo_site.assets import with_static_files  # noqa: E402
from kairo_site.bodies import Handler  # noqa: E402
from kairo_site.sockets import guarded  # noqa: E402


async def lifespan(scope: dict[str, Any], receive: Any, send: Any) -> None:
    """Both hooks run in a thread, so they may use the database and wait for work that needs the loop."""
    await receive()
    await database_sync_to_async(lifecycle.start, thread_sensitive=False)(asyncio.get_running_loop())
    await send({"type": "lifespan.startup.complete"})
    await receive()
    await database_sync_to_async(lifecycle.stop, thread_sensitive=False)()
    await send({"type": "lifespan.shutdown.complete"})


application = ProtocolTypeRouter(
    {
        "http": with_static_files(Handler()),
        "websocket": guarded(socket_routes),
        "lifespan": lifespan,
    }
)
