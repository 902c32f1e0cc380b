import os
import sys
import threading
import webbrowser
from argparse import ArgumentTypeError
from contextlib import ExitStack
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management.base import CommandParser
from django.db import connections
from django.urls import get_resolver

from agent.services.accounts import links
from agent.services.accounts.users import ensure_owner
from kairo_core.errors import Refused
from kairo_core.process.commands import KairoCommand
from kairo_site import server
from kairo_site.worker import run_beat, run_worker

EVERY_INTERFACE = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def port_number(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise ArgumentTypeError("must be a number from 0 to 65535")
    return int(text)


class Command(KairoCommand):
    help = "Run Kairo: the chat, the API and the background work."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default=links.DEFAULT_HOST, help="by default %(default)s")
        parser.add_argument(
            "--port", type=port_number, default=links.DEFAULT_PORT, help="by default %(default)s; 0 for any"
        )
        parser.add_argument("--no-browser", action="store_true", help="do not open the chat")
        parser.add_argument("--web-only", action="store_true", help="in a cluster: run no worker or beat")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["web_only"] and not settings.KAIRO_CLUSTER:
            raise Refused("--web-only needs DATABASE_URL and REDIS_URL, so that a worker can run elsewhere.")
        with ExitStack() as stack:
            in_cluster = settings.KAIRO_CLUSTER
            stack.enter_context(
                server.cluster_mode() if in_cluster else server.embedded_mode(links.site_address())
            )
            listener = stack.enter_context(server.listen(options["host"], options["port"]))
            address = _claim_address(options["host"], listener.getsockname()[1])
            owner = ensure_owner()
            connections.close_all()
            web = server.Server(on_ready=lambda: self.announce(owner, address, options))
            web.stop_on_signals()
            # Imports every view now, in one thread, and not during the first request.
            get_resolver().check()
            if not options["web_only"]:
                stack.enter_context(run_worker())
                stack.enter_context(run_beat())
            web.run([listener])
        self.stdout.write("Kairo has stopped.")

    def announce(self, owner: User, address: str, options: dict[str, Any]) -> None:
        self.stdout.write(f"Kairo is running at {address}/ with its data in {settings.KAIRO_HOME}")
        page = f"{links.site_address()}/"
        if not owner.has_usable_password():
            page = links.sign_in_link(owner)
            self.stdout.write(f"Sign in as {owner} with this link, which works once:\n\n  {page}\n")
        if options["host"] in EVERY_INTERFACE:
            self.stdout.write("Other devices must use a name or address that is in KAIRO_ALLOWED_HOSTS.")
        self.stdout.write("Press Ctrl-C to stop.")
        self.stdout.flush()
        if not options["no_browser"] and _has_desktop():
            threading.Thread(target=webbrowser.open, args=(page,), daemon=True).start()


def _claim_address(host: str, port: int) -> str:
    """The URL of this server, which it will now answer to and print in links."""
    host = EVERY_INTERFACE.get(host, host)
    name = f"[{host}]" if ":" in host else host
    settings.ALLOWED_HOSTS.append(name)
    address = f"http://{name}:{port}"
    links.note_address(address)
    return address


def _has_desktop() -> bool:
    """Without one, Python would start a text browser in the server's terminal, and spend the link on it."""
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
