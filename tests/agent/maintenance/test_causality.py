import json
from collections import Counter
from dataclasses import asdict, replace
from io import StringIO
from pathlib import Path

import pytest
from django.apps import apps
from django.core.management import call_command
from django.core.management.base import CommandError

from agent.engine import loop
from agent.maintenance.causality import arms, designs, live, probes
from agent.maintenance.causality.analysis import compare
from agent.maintenance.causality.statistics import Share, fisher, newcombe, wilson
from agent.prompts import state
from agent.prompts.briefing import Briefing
from agent.prompts.request import request_for
from frames.rules import channels
from frames.store.candidates import Handle
from tests.model_server import authors, calls, fails, says

PUBLISHED_RUN = Path(__file__).parents[3] / "benchmarks/causality/smollm2-1.7b.json"


def causality(*arguments):
    out = StringIO()
    call_command("causality", *map(str, arguments), stdout=out, stderr=StringIO())
    return out.getvalue()


def failures():
    outcomes = designs.run_designs()
    return {
        (outcome.number, check.channel)
        for outcome in outcomes
        for check in outcome.checks
        if not check.passed
    }


def row_counts():
    return {kind: kind._default_manager.count() for kind in apps.get_models()}


def test_the_four_designs_pass_with_no_model_and_leave_no_row(model, persona):
    before = row_counts()
    result = json.loads(causality("--json"))
    assert [(design["design"], design["passed"]) for design in result["designs"]] == [
        (n, True) for n in (1, 2, 3, 4)
    ]
    assert result["passed"]
    assert row_counts() == before
    assert model.connections == 0


@pytest.mark.parametrize(
    ("function", "stand_in", "failed"),
    [
        ("rank_memories", lambda _, items, *how: list(items), {(1, "memories"), (2, "memories")}),
        ("order_tools", lambda _, items, *how: list(items), {(1, "tools"), (2, "tools")}),
        ("rank_focus", lambda _, items, *how: list(items), {(1, "focus"), (2, "focus")}),
        ("temperature", lambda _: channels.BASE_TEMPERATURE, {(1, "temperature")}),
    ],
)
def test_a_disconnected_channel_fails_exactly_its_own_checks(db, monkeypatch, function, stand_in, failed):
    monkeypatch.setattr(channels, function, stand_in)
    assert failures() == failed


def test_a_disconnected_projection_fails_every_design_and_the_command(db, monkeypatch):
    monkeypatch.setattr(state, "project", lambda _: [])
    assert failures() == {(number, "description") for number in (1, 2, 3, 4)}
    with pytest.raises(CommandError, match=r"1 \(Injection\).*4 \(Null control\)"):
        causality()


def test_a_projection_that_shows_everything_fails_the_construction_and_the_null_control(db, monkeypatch):
    monkeypatch.setattr(state, "project", lambda view: list(view.fields))
    assert failures() == {(2, "description"), (4, "description")}


@pytest.mark.parametrize(("dimension", "design"), [("expectations", 3), ("active_memories", 4)])
def test_a_channel_that_reads_what_it_should_not_fails_a_control(db, monkeypatch, dimension, design):
    def reads_it(view):
        return 0.9 if any(field.address.dimension == dimension for field in view.fields) else 0.6

    monkeypatch.setattr(channels, "temperature", reads_it)
    assert (design, "temperature") in failures()


def test_the_experiment_builds_the_very_request_that_the_engine_sends(idle_chat, monkeypatch):
    idle_chat.say("Hello.", authors("goal", "hobby", "see more gardens"), says("Hi."))
    made, views, view_of = [], [], Handle.view

    def gather(_running, profile, _tools):
        pairs = {"briefing": Briefing(probes.MEMORIES), "tools": probes.TOOLS, "focus": probes.FOCUS}
        made.extend((probes.material_for("And now?", profile, **pairs), profile))
        return replace(made[0], question=made[0].question._replace(number=1))

    monkeypatch.setattr(loop, "gather", gather)
    monkeypatch.setattr(Handle, "view", lambda *given: views.append(view_of(*given)) or views[-1])
    idle_chat.say("I love gardens!")
    sent = idle_chat.model.requests[-1]
    assert sent == request_for(views[-1], *made).body()
    assert probes.Reading.of(sent).tools == ("search_gardens", "search_trains")


def test_fishers_test_gives_the_published_figures():
    assert fisher(Share(11, 36), Share(1, 36)) == pytest.approx(0.00298, abs=5e-6)
    assert fisher(Share(3, 4), Share(1, 4)) == pytest.approx(34 / 70)  # The lady tasting tea.
    assert fisher(Share(0, 40), Share(0, 40)) == fisher(Share(5, 5), Share(3, 3)) == 1


def test_the_intervals_match_known_values():
    assert wilson(Share(81, 263)) == pytest.approx((0.2553, 0.3662), abs=5e-5)
    assert wilson(Share(0, 20)) == pytest.approx((0, 0.1611), abs=5e-5)
    assert newcombe(Share(56, 70), Share(48, 80)) == pytest.approx((0.0524, 0.3339), abs=5e-5)


def test_the_plan_is_counterbalanced_interleaved_and_repeatable():
    planned = live.plan(40, seed=3)
    assert list(Counter((trial.arm, trial.target) for trial in planned).values()) == [20] * 4
    assert {trial.arm for trial in planned[:10]} == set(live.Arm)
    assert len({trial.seed for trial in planned}) == 80
    assert planned == live.plan(40, seed=3) != live.plan(40, seed=4)


def test_live_trials_differ_only_in_tool_order_and_seed_and_are_saved(model, tmp_path):
    planned, before = live.plan(4, seed=7), row_counts()
    model.script(*(calls(trial.target if trial.arm == "treatment" else "search_notes") for trial in planned))
    table = causality("--live", "-n", 4, "--seed", 7, "--out", tmp_path / "trials.json")
    saved = json.loads((tmp_path / "trials.json").read_text())
    for trial, body in zip(planned, model.requests, strict=True):
        assert probes.tool_names(body).index(trial.target) == (0 if trial.arm == "treatment" else 1)
        assert body["seed"] == trial.seed
    assert len({json.dumps({**body, "tools": 0, "seed": 0}) for body in model.requests}) == 1
    assert (saved["model"], saved["seed"], saved["finished"], len(saved["trials"])) == (
        "scripted",
        7,
        True,
        8,
    )
    assert [saved["result"][arm]["chose_target"] for arm in live.Arm] == [2, 4]
    assert "4 of 4 (100.0%)" in table
    assert row_counts() == before


def test_a_trial_without_an_offered_tool_is_a_drop_out_of_its_arm(model):
    lost = iter([says("Which hotel?"), calls("book_hotel"), fails(400)])
    planned = live.plan(4, seed=7)
    last_of_control = [trial for trial in planned if trial.arm == "control"][1:]
    model.script(*(next(lost) if trial in last_of_control else calls(trial.target) for trial in planned))
    run = json.loads(causality("--live", "-n", 4, "--seed", 7, "--json"))["live"]
    reasons = [trial["dropped"].partition(":")[0] for trial in run["trials"] if trial["dropped"]]
    assert reasons == ["no tool call", "unknown tool", "error"]
    assert [run["result"][arm]["dropped"] for arm in live.Arm] == [3, 0]
    assert run["result"]["drop_out_p"] == pytest.approx(8 / 56)


def test_a_model_that_calls_no_tool_or_cannot_be_used_fails_the_command(model):
    with pytest.raises(CommandError, match="nothing to compare"):
        causality("--live", "-n", 2)
    model.reset()
    model.script(fails(401))
    with pytest.raises(CommandError):
        causality("--live", "-n", 2)
    assert len(model.requests) == 1


def test_arms_whose_messages_differ_are_never_run(model, monkeypatch):
    monkeypatch.setattr(channels, "RENDERED_PER_DIMENSION", 13)
    with pytest.raises(arms.Spoiled):
        live.requests_for(designs.PROFILE)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["-n", 4], "Add --live"),
        (["--live", "-n", 0], "even number"),
        (["--live", "-n", 3], "even number"),
        (["--live", "--out", __file__], "exists"),
        (["--live", "--out", Path(__file__).parent / "missing/trials.json"], "no folder"),
    ],
)
def test_bad_options_are_refused_before_any_trial(arguments, complaint):
    with pytest.raises(CommandError, match=complaint):
        causality(*arguments)


def test_the_published_result_follows_from_its_seed_and_its_raw_trials():
    saved = json.loads(PUBLISHED_RUN.read_text())
    trials = [live.Trial(**trial) for trial in saved["trials"]]
    planned = live.plan(saved["trials_per_arm"], saved["seed"])
    assert [live.Trial(trial.arm, trial.target, trial.seed) for trial in trials] == planned
    result = asdict(compare(trials))
    for arm in live.Arm:
        assert {**result[arm], "interval": 0} == {**saved["result"][arm], "interval": 0}
    assert result["p"] == pytest.approx(saved["result"]["p"])
