from typing import Any

from django.core.management.base import CommandParser

from agent.accounts.users import named_or_owner
from kairo_core.commands import KairoCommand


class Command(KairoCommand):
    help = "Add a scripted sample persona, to see Kairo's pages full. It needs no model."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--user", metavar="NAME", help="for whom; by default the owner")
        parser.add_argument(
            "--persona", metavar="SLUG", default="demo", help="its slug; by default %(default)s"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        from agent.demo.building import (
            add_demo,  # It loads the whole engine, which `kairo --help` does not need.
        )

        persona, is_new = add_demo(named_or_owner(options["user"]), options["persona"])
        name = f"{persona.owner}/{persona.slug}"
        self.stdout.write(
            f"{'Added' if is_new else 'There already is'} the scripted persona {name}.\n"
            f"Run `kairo serve`, and choose “{persona.name}”. To remove it:\n"
            f"  kairo erase --whole-persona --user {persona.owner} --persona {persona.slug}"
        )
