from typing import Any

from django.core.management.base import CommandParser

from agent.services.accounts.users import named_or_owner
from kairo_core.process.commands import KairoCommand, add_persona_arguments


class Command(KairoCommand):
    help = "Add a scripted sample persona, to see Kairo's pages full. It needs no model."

    def add_arguments(self, parser: CommandParser) -> None:
        add_persona_arguments(parser, "for whom; by default the owner", "its slug; by default %(default)s")
        parser.set_defaults(persona="demo")

    def handle(self, *args: Any, **options: Any) -> None:
        # It loads the whole engine, which `kairo --help` does not need.
        from agent.maintenance.demo.actions import add_demo

        persona, is_new = add_demo(named_or_owner(options["user"]), options["persona"])
        name = f"{persona.owner}/{persona.slug}"
        self.stdout.write(
            f"{'Added' if is_new else 'There already is'} the scripted persona {name}.\n"
            f"Run `kairo serve`, and choose “{persona.name}”. To remove it:\n"
            f"  kairo erase --whole-persona --user {persona.owner} --persona {persona.slug}"
        )
