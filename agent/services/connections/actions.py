"""Adding, changing and removing a connection."""

from typing import Any
from urllib.parse import urlsplit

from django.db import IntegrityError, transaction
from django.db.models import ProtectedError

from agent.llm.errors import ModelError
from agent.llm.server import Server
from agent.models import Connection, PersonaSettings
from kairo_core.errors import Conflict, Invalid

KEY_AGAIN = "The address is another server's now, so give its key again, or remove it."


def configure_connection(connection: Connection, **changes: Any) -> Connection:
    # A form sends back the address as it was shown, without the password that it may hold.
    if connection.pk and changes.get("url") == connection.shown_url:
        del changes["url"]
    if "url" in changes:
        _check_url(changes["url"])
        if connection.key and "key" not in changes and is_another_server(connection.url, changes["url"]):
            raise Invalid({"key": [KEY_AGAIN]})
    if not ((key := changes.get("key", "")).isascii() and key.isprintable()):
        raise Invalid({"key": ["The key has a character that cannot be sent. Copy it again."]})
    shared_with = changes.pop("shared_with", None)
    for name, value in changes.items():
        setattr(connection, name, value)
    try:
        with transaction.atomic():
            connection.save(update_fields=changes if connection.pk else None)
            if shared_with is not None:
                connection.shared_with.set(shared_with)
            withdraw_unshared()
    except IntegrityError:
        raise Invalid({"name": ["Another connection has this name."]}) from None
    return connection


@transaction.atomic
def withdraw_unshared() -> None:
    """Personas whose owners may no longer use their connection go back to the default model."""
    # The lock waits for whoever is choosing one of them just now.
    for connection in Connection.objects.select_for_update().order_by("pk"):
        if not connection.open_to_all:
            bound = PersonaSettings.objects.filter(connection=connection, persona__owner__is_superuser=False)
            bound.exclude(persona__owner__in=connection.shared_with.all()).update(connection=None)


def remove_connection(connection: Connection) -> None:
    try:
        connection.delete()
    except ProtectedError as error:
        users = len(error.protected_objects)
        who = "A persona uses" if users == 1 else f"{users} personas use"
        raise Conflict(f"{who} this connection. Choose another model there first.") from None


def is_another_server(before: str, after: str) -> bool:
    """A stored secret does not follow its address there: it would be sent to a server that it was not given for."""
    return urlsplit(Server(before).address)[:2] != urlsplit(Server(after).address)[:2]


def _check_url(url: str) -> None:
    try:
        Server(url).check()
    except ModelError:
        raise Invalid({"url": ["Give an address such as http://localhost:11434/v1."]}) from None
    if "@" in urlsplit(url).netloc:
        raise Invalid({"url": ["The address is shown, so it cannot hold a password. Give that as the key."]})
