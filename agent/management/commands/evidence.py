from typing import Any

from django.core.management.base import CommandParser

from agent.maintenance.evidence import as_json, evidence_report
from kairo_core.process.commands import KairoCommand, add_persona_arguments, chosen_persona


class Command(KairoCommand):
    help = "Print a persona's public evidence report, which holds none of its words."

    def add_arguments(self, parser: CommandParser) -> None:
        add_persona_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        self.stdout.write(as_json(evidence_report([chosen_persona(options).pk])))
