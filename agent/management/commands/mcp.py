import asyncio
from typing import Any

from django.core.management.base import CommandParser

from agent.services.accounts.tokens import LABEL_CHARS
from kairo_core.access import Grant
from kairo_core.limits import within
from kairo_core.process.commands import KairoCommand, add_persona_arguments, chosen_persona, not_blank


class Command(KairoCommand):
    help = "Lend a persona's memory to another agent, as an MCP server over stdio."

    def add_arguments(self, parser: CommandParser) -> None:
        add_persona_arguments(parser)
        parser.add_argument(
            "--entity", metavar="NAME", type=not_blank, help="treat the agent as this outside entity"
        )
        parser.add_argument("--read-only", action="store_true", help="offer only the tools that read")

    def handle(self, *args: Any, **options: Any) -> None:
        from agent.interfaces.mcpserver.server import serve_stdio
        from agent.interfaces.terminal import working_alone

        persona, entity = chosen_persona(options), options["entity"]
        grant = Grant(
            persona.pk, not options["read_only"], within(entity or "", LABEL_CHARS, "An entity's name")
        )
        with working_alone():
            asyncio.run(serve_stdio(persona, grant))
