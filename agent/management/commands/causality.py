import json
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.utils import timezone

from agent.maintenance.causality import live, report
from agent.maintenance.causality.analysis import compare
from agent.maintenance.causality.designs import run_designs
from kairo_core.db.connections import release_connection
from kairo_core.errors import KairoError, Refused
from kairo_core.process.commands import KairoCommand

TRIALS_PER_ARM = 40
MOST_TRIALS_PER_ARM = 2000


class Command(KairoCommand):
    help = "Test whether the state changes a request in ways that its description does not."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--json", action="store_true", help="print one JSON object, not tables")
        parser.add_argument("--live", action="store_true", help="also run design 5 on the default model")
        parser.add_argument(
            "-n", type=int, metavar="N", help=f"live trials an arm; by default {TRIALS_PER_ARM}"
        )
        parser.add_argument("--seed", type=int, metavar="S", help="of the live trials; by default 0")
        parser.add_argument("--out", type=Path, metavar="FILE", help="a new file for the raw live trials")

    def handle(self, *args: Any, **options: Any) -> None:
        _check(options)
        outcomes = run_designs()
        failed = [f"{outcome.number} ({outcome.name})" for outcome in outcomes if not outcome.passed]
        run = None
        if options["live"] and not failed:
            run = self.run_live(options["n"] or TRIALS_PER_ARM, options["seed"] or 0, options["out"])
        if options["json"]:
            data = {"passed": not failed, "designs": report.designs_data(outcomes)}
            self.stdout.write(json.dumps({**data, "live": report.live_data(run) if run else None}))
        else:
            self.stdout.write(
                report.designs_table(outcomes) + (f"\n\n{report.live_table(run)}" if run else "")
            )
        if failed:
            raise KairoError(f"These designs failed: {', '.join(failed)}.")
        if run and compare(run.trials).p is None:
            raise KairoError(
                f"{run.model} called no offered tool in a whole arm, so there is nothing to compare."
            )

    def run_live(self, per_arm: int, seed: int, out: Path | None) -> report.LiveRun:
        self.stderr.write("Waiting for the model.")
        with live.model_with_tools() as binding:
            requests = live.requests_for(binding.profile)
            release_connection()
            run = report.LiveRun(binding.profile.model, timezone.now(), seed, per_arm, requests)
            for trial in live.run_trials(binding, requests, live.plan(per_arm, seed)):
                run.trials.append(trial)
                self.stderr.write(f"Trial {len(run.trials)} of {2 * per_arm}: {trial.dropped or 'done'}")
                if out:
                    # After each trial, so that an interrupted run loses none.
                    _save(run, out)
        return run


def _check(options: dict[str, Any]) -> None:
    per_arm, out = options["n"], options["out"]
    if not options["live"] and (per_arm, options["seed"], out) != (None, None, None):
        raise Refused("-n, --seed and --out belong to the live design. Add --live.")
    if per_arm is not None and (per_arm % 2 or not 2 <= per_arm <= MOST_TRIALS_PER_ARM):
        raise Refused(
            f"-n must be an even number from 2 to {MOST_TRIALS_PER_ARM}, so that each tool is the target as often."
        )
    if out and out.exists():
        raise Refused(f"{out} exists. Name a new file, so that no earlier run is lost.")
    if out and not out.parent.is_dir():
        raise Refused(f"There is no folder {out.parent}.")


def _save(run: report.LiveRun, out: Path) -> None:
    try:
        out.write_text(json.dumps(report.live_data(run), indent=1) + "\n", encoding="utf-8")
    except OSError as error:
        raise KairoError(f"The trials could not be written to {out}: {error.strerror}.") from error
