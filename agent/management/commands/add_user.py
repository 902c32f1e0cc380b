from typing import Any

from django.core.management.base import CommandParser

from agent.services.accounts.links import sign_in_link
from agent.services.accounts.users import add_user
from kairo_core.process.commands import KairoCommand


class Command(KairoCommand):
    help = "Add a user with a persona, and print their one-time sign-in link."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", metavar="NAME")

    def handle(self, *args: Any, **options: Any) -> None:
        user = add_user(options["name"])
        self.stdout.write(f"Added {user}. This link signs them in once, within a day:")
        self.stdout.write(sign_in_link(user))
