from typing import Any

from django.core.management.base import CommandParser

from agent.services.accounts.links import sign_in_link
from agent.services.accounts.users import named_or_owner
from kairo_core.process.commands import KairoCommand


class Command(KairoCommand):
    help = "Print a one-time sign-in link."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", metavar="NAME", nargs="?", help="the user; by default the owner")

    def handle(self, *args: Any, **options: Any) -> None:
        self.stdout.write(sign_in_link(named_or_owner(options["name"])))
