from typing import Any

from django.core.management.base import CommandError, CommandParser

from agent.models import PendingErasure
from agent.verify import repair_transcripts, verdict_on
from kairo_core.commands import (
    KairoCommand,
    add_persona_arguments,
    personas_within,
)


class Command(KairoCommand):
    help = "Check the hash chains, replay the ledger, and compare the transcript files."

    def add_arguments(self, parser: CommandParser) -> None:
        add_persona_arguments(parser, "only this user's personas", "only this persona")
        parser.add_argument("--against", metavar="HEAD", help="a head that an earlier run printed")
        parser.add_argument("--repair", action="store_true", help="rebuild transcript files from their rows")

    def handle(self, *args: Any, **options: Any) -> None:
        faults: list[str] = []
        continued = False
        for persona in personas_within(options["user"], options["persona"]):
            name = f"{persona.owner}/{persona.slug}"
            if options["repair"] and (repaired := repair_transcripts(persona)):
                self.stdout.write(f"{name}: transcript files rebuilt: {repaired:,}")
            if PendingErasure.objects.filter(persona=persona).exists():
                self.stderr.write(f"{name}: an erasure has not ended. `kairo erase --resume` takes it up.")
            verdict = verdict_on(persona, options["against"])
            found = [f"{name}: {fault}" for fault in verdict.faults]
            self.stdout.write("\n".join(found) or f"{name}: ok, head {verdict.head}")
            if verdict.continues and not found:
                self.stdout.write(f"{name} continues from the noted head.")
            faults, continued = faults + found, continued or bool(verdict.continues)
        if faults:
            raise CommandError(faults[0])
        if options["against"] is not None and not continued:
            raise CommandError("No chain has the noted head: it was rewritten, cut short, or is another's.")
