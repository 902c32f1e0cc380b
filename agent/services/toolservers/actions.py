"""Configuring and testing tool servers, and enabling them for a persona."""

import re
import shlex
import sys
import threading
from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

from django.contrib.auth.models import User
from django.db import IntegrityError, connection, transaction
from django.db.models import Exists, Q, QuerySet
from django.utils import timezone

from agent.models import PersonaSettings, ToolServer
from agent.services.connections.actions import is_another_server
from agent.services.toolservers.errors import Unreachable
from kairo_core.errors import Invalid
from kairo_core.models import Persona

FRESH = timedelta(hours=1)
RETRY_AFTER = timedelta(minutes=1)
HOW_IT_IS_REACHED = ("url", "command", "secrets", "timeout")
LISTS_OF_TOOLS = ("safe_tools", "trusted_tools")

_SECRET_NAME = re.compile(r"[A-Za-z_][\w-]*", re.ASCII)


def configure_server(server: ToolServer, **changes: Any) -> ToolServer:
    """Adds or changes a server, and tests it if the way to it is new. One that fails is kept, with its error."""
    is_new_way = not server.pk or any(
        changes[name] != getattr(server, name) for name in HOW_IT_IS_REACHED if name in changes
    )
    if faults := faults_of(server, changes):
        raise Invalid(faults)
    for name, value in changes.items():
        setattr(server, name, value)
    try:
        with transaction.atomic():
            server.save(update_fields=changes if server.pk else None)
    except IntegrityError:
        raise Invalid({"name": ["Another tool server has this name."]}) from None
    return check_server(server) if is_new_way else server


def faults_of(stored: ToolServer, changes: Mapping[str, Any]) -> dict[str, list[str]]:
    changed = copy(stored)
    for name, value in changes.items():
        setattr(changed, name, value)
    faults = {field: [fault] for field, fault in _faults(changed)}
    is_moved = changed.url and is_another_server(stored.url, changed.url)
    if not faults and is_moved and stored.secrets and "secrets" not in changes:
        return {
            "secrets": ["The address is another server's now, so give its secrets again, or remove them."]
        }
    return faults


def check_server(server: ToolServer) -> ToolServer:
    """Connects, and stores the list of tools or why there is none. Turns read only what this stores."""
    from agent.services.toolservers.client import list_tools

    try:
        server.tools = list_tools(server)
    except Unreachable as error:
        return note_outcome(server, error=str(error))
    return note_outcome(server, error="", tools=server.tools)


@transaction.atomic
def note_outcome(server: ToolServer, *, error: str, **more: Any) -> ToolServer:
    """It says nothing of a server whose address was changed meanwhile."""
    server.error, server.checked_at = error, timezone.now()
    row = ToolServer.objects.filter(pk=server.pk)
    if (server.url, server.command) in row.select_for_update().values_list("url", "command"):
        row.update(error=error, checked_at=server.checked_at, **more)
    return server


def refresh_if_stale(server: ToolServer) -> None:
    """Waits for nothing. It uses a thread and not a task, since calls are made from this machine, not a worker's."""
    now = timezone.now()
    if server.checked_at and now - server.checked_at < (RETRY_AFTER if server.error else FRESH):
        return
    if ToolServer.objects.filter(pk=server.pk, checked_at=server.checked_at).update(checked_at=now):
        threading.Thread(target=_refresh, args=(server.pk,), name="tool-server-check", daemon=True).start()


def close_connections() -> None:
    """Ends the commands that this process started. With none, it does not import the SDK to find that out."""
    if pool := sys.modules.get("agent.services.toolservers.pool"):
        pool.close_all()


def servers_open_to(persona: Persona) -> QuerySet[ToolServer]:
    is_the_operators = Exists(User.objects.filter(pk=persona.owner_id, is_superuser=True))
    return ToolServer.objects.filter(Q(open_to_all=True) | is_the_operators).order_by("name")


def enabled_servers(persona: Persona) -> QuerySet[ToolServer]:
    """With none enabled, it makes no query."""
    enabled = persona.settings.tool_servers
    return servers_open_to(persona).filter(uid__in=enabled) if enabled else ToolServer.objects.none()


@transaction.atomic
def enable_servers(persona: Persona, servers: Iterable[ToolServer], *, enabled: bool = True) -> None:
    settings = PersonaSettings.objects.select_for_update().get(pk=persona.pk)
    before, named = set(settings.tool_servers), {str(server.uid) for server in servers}
    settings.tool_servers = sorted(before | named if enabled else before - named)
    settings.save(update_fields=("tool_servers",))
    persona.settings = settings


def _refresh(pk: int) -> None:
    try:
        for server in ToolServer.objects.filter(pk=pk):
            check_server(server)
    finally:
        connection.close()


def _faults(server: ToolServer) -> Iterator[tuple[str, str]]:
    if bool(server.url) == bool(server.command):
        yield "url", "Give either a URL or a command."
    elif server.url and not _is_http(server.url):
        yield "url", "Give an http:// or https:// URL."
    elif server.command and not _is_command(server.command):
        yield "command", "Give a program and its arguments, with every quotation mark closed."
    if not _are_secrets(server.secrets, headers=bool(server.url)):
        yield "secrets", "Give names with text values. A header's value is one line of ASCII."
    for field in LISTS_OF_TOOLS:
        names = getattr(server, field)
        if not (isinstance(names, list) and all(isinstance(name, str) for name in names)):
            yield field, "Give a list of tools' names."


def _is_http(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def _is_command(command: str) -> bool:
    try:
        return any(shlex.split(command)[:1])
    except ValueError:
        return False


def _are_secrets(secrets: object, *, headers: bool) -> bool:
    return isinstance(secrets, dict) and all(
        _SECRET_NAME.fullmatch(name)
        and isinstance(value, str)
        and (not headers or (value.isascii() and value.isprintable()))
        for name, value in secrets.items()
    )
