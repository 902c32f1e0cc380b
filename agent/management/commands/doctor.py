import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from django.core.management.base import CommandError, CommandParser

from agent.maintenance.doctor.checkups import check_up
from agent.maintenance.doctor.installation import State, check_installation
from agent.models.doctor import Checkup
from kairo_core.process.commands import KairoCommand, not_blank, personas_within

SHOWN_CASES = 10


class Command(KairoCommand):
    help = "Check the installation, and examine each persona. It changes nothing."

    def add_arguments(self, parser: CommandParser) -> None:
        # Under the name `user`, an empty installation would be given an owner.
        parser.add_argument(
            "--user", metavar="NAME", dest="owner", type=not_blank, help="only this user's personas"
        )
        parser.add_argument("--persona", metavar="SLUG", type=not_blank, help="only this persona")
        parser.add_argument("--json", action="store_true", help="print the report as one JSON object")

    def handle(self, *args: Any, **options: Any) -> None:
        personas = personas_within(options["owner"], options["persona"])
        checks = list(check_installation())
        broken = [check for check in checks if check.state is State.BROKEN]
        # A damaged database could fail any query, and its own line says all that matters.
        checkups = map(check_up, () if checks[0] in broken else personas)
        if options["json"]:
            report = {"installation": list(map(asdict, checks)), "personas": list(map(_as_json, checkups))}
            self.stdout.write(json.dumps({"ok": not broken, **report}))
        else:
            width = max(len(check.name) for check in checks)
            for check in checks:
                self.stdout.write(f"{check.name:{width}}  {check.state:6}  {check.detail}")
            for checkup in checkups:
                self.stdout.write("\n".join(_lines(checkup)))
        if broken:
            raise CommandError(f"The {broken[0].name} is broken: {broken[0].detail}")


def _as_json(checkup: Checkup) -> dict[str, Any]:
    persona = checkup.persona
    named = {"user": persona.owner.username, "persona": persona.slug}
    return {**named, "coherence": checkup.coherence, "findings": checkup.findings}


def _lines(checkup: Checkup) -> Iterator[str]:
    name = f"{checkup.persona.owner}/{checkup.persona.slug}"
    yield f"\n{name}: coherence {checkup.coherence['figure']:.2f} ({checkup.parts})"
    for found in checkup.findings:
        if found["count"]:
            yield f"  {found['title']}: {found['count']:,}. {found['advice']}"
            yield from (f"    {' '.join(case)}" for case in found["cases"][:SHOWN_CASES])
            if found["count"] > SHOWN_CASES:
                yield f"    and {found['count'] - SHOWN_CASES:,} more"
    if not checkup.count:
        yield "  No findings."
