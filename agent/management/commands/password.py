import sys
from getpass import getpass
from typing import Any

from django.core.management.base import CommandParser

from agent.services.accounts.users import named_or_owner, set_password
from kairo_core.errors import Refused
from kairo_core.limits import clean
from kairo_core.process.commands import KairoCommand


class Command(KairoCommand):
    help = "Set a user's password, typed at the prompt or piped in."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", metavar="NAME", nargs="?", help="the user; by default the owner")

    def handle(self, *args: Any, **options: Any) -> None:
        user = named_or_owner(options["name"])
        try:
            password = _ask(user.username) if sys.stdin.isatty() else sys.stdin.readline().rstrip("\r\n")
        except (EOFError, UnicodeDecodeError):
            raise Refused("No password could be read. Nothing was changed.") from None
        if password != clean(password):
            raise Refused("The password holds bytes that are not text. Nothing was changed.")
        set_password(user, password)
        self.stdout.write(f"The password of {user} is set.")


def _ask(name: str) -> str:
    password = getpass(f"New password for {name}: ")
    if password != getpass("Again: "):
        raise Refused("The two passwords differ. Nothing was changed.")
    return password
