from itertools import islice
from typing import Any

from django.core.management.base import CommandError, CommandParser

from agent.verify import faults_of
from kairo_core.chain import head_at
from kairo_core.commands import KairoCommand, add_persona_arguments, chosen_persona
from kairo_core.errors import Refused
from kairo_core.models import Head

MOST_FAULTS = 20


class Command(KairoCommand):
    help = "Check the hash chains, replay the ledger, and compare the transcript files."

    def add_arguments(self, parser: CommandParser) -> None:
        add_persona_arguments(parser)
        parser.add_argument("--against", metavar="HEAD", help="a head that an earlier run printed")
        parser.add_argument("--repair", action="store_true", help="rebuild transcript files from their rows")

    def handle(self, *args: Any, **options: Any) -> None:
        heads = Head.objects.select_related("persona__owner").order_by("pk")
        if options["user"] or options["persona"]:
            heads = heads.filter(persona=chosen_persona(options))
        faults = [fault for head in heads for fault in self.check_one(head, options["repair"])]
        if noted := options["against"]:
            faults += self.check_noted(noted.strip().lower(), list(heads))
        if faults:
            raise CommandError(faults[0])

    def check_one(self, head: Head, repair: bool) -> list[str]:
        name = f"{head.persona.owner}/{head.persona.slug}"
        faults = [f"{name}: {fault}" for fault in islice(faults_of(head, repair=repair), MOST_FAULTS)]
        self.stdout.write("\n".join(faults) or f"{name}: ok, head {head}")
        return faults

    def check_noted(self, noted: str, heads: list[Head]) -> list[str]:
        rows, _, digest = noted.partition(":")
        if not (rows.isascii() and rows.isdecimal() and len(rows) < 18 and len(digest) == 64):
            raise Refused(
                "A head is a number of rows, a colon and 64 hexadecimal digits, as `kairo verify` prints it."
            )
        for head in heads:
            if head_at(head, int(rows)) == noted:
                self.stdout.write(f"{head.persona.owner}/{head.persona.slug} continues from the noted head.")
                return []
        return [f"No chain has the noted head at row {rows}: it was rewritten, cut short, or is another's."]
