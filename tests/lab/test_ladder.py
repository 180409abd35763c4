import json
import random
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from bench import aer, aer_json, rows

from aerbench.agents.runtimes.depth import Example, Result, Routes
from aerbench.api.studying import forecast, plan_study
from aerbench.core.budget import Spent
from aerbench.core.errors import InputError
from aerbench.core.scores import Scores
from aerbench.lab.job import Episode
from aerbench.lab.ladder.analysis import analyse
from aerbench.lab.ladder.hypotheses import hypotheses, is_better_low
from aerbench.lab.ladder.judging import judge_claims
from aerbench.lab.ladder.routing import judge_router
from aerbench.lab.records import RunCard, RunRecord
from aerbench.lab.study_choices import Choices
from aerbench.report.html.findings import find
from aerbench.report.html.page import render
from aerbench.report.ladder_text import show_runtimes
from aerbench.suites.worlds.metrics.declared import force

EXAMPLE = Path(__file__).parents[2] / "examples" / "ration"
CLAIMS = {claim.name: claim for claim in hypotheses(0.2)}
MEASURES = {
    name
    for claim in CLAIMS.values()
    for contrast in (*claim.supported.contrasts(), *claim.refuted.contrasts())
    for name in (contrast.measure, contrast.lower_measure)
    if name not in (None, "score", "reliability")
}
STUDIES = (
    "ladder",
    "equal-resources",
    "equal-success",
    "changed-surface",
    "horizon",
    "linked-episodes",
    "volatility",
    "evidence",
)


def planted(value, count, name="ladder", **changes):
    """A run in which each figure is `value(arm, measure)`."""
    study = replace(plan_study(name).study, count=count, trials=1, **changes)
    episodes = [
        Episode(
            f"{arm.name}{place}",
            f"t{place}",
            place,
            arm.name,
            0,
            "submitted",
            Spent(tokens=2 if arm.agent == "g7" else 1, actions=1),
            Scores(value(arm.name, "score"), {}, {m: value(arm.name, m) for m in MEASURES}, False, ()),
        )
        for arm in study.arms
        for place in range(count)
    ]
    return RunRecord(Path("planted"), RunCard("0", study, None, False), episodes)


def g7_wins(arm, measure):
    scales = {"strategy_entropy": 1.5, "action_entropy": 3}
    return scales.get(measure, 1 if (arm == "g7") != is_better_low(measure) else 0)


def g7_only_costs(arm, measure):
    """It holds on to its goals at the price of revising them, and its intention has no force."""
    if arm == "g7" and measure in ("total_cost", "active_domain", "return_rate"):
        return 1
    return 0 if measure == "intention_force" or (arm, measure) == ("g7", "revision_rate") else 0.5


def verdicts(run):
    return {each.name: each.verdict for each in judge_claims(run.card.study, run.arms)}


@pytest.mark.parametrize(
    ("value", "count", "verdict"),
    [(g7_wins, 108, "supported"), (g7_only_costs, 108, "refuted"), (g7_wins, 5, "inconclusive")],
)
def test_each_hypothesis_can_come_out_each_way(value, count, verdict):
    found = verdicts(planted(value, count))
    assert {name for name in CLAIMS if found[name] != verdict} == set()


def test_arms_that_differ_by_chance_alone_seldom_support_anything():
    chance, claims = random.Random(1), tuple(CLAIMS[name] for name in ("H4", "H5", "H8", "overall"))
    arms = tuple(
        a for a in plan_study("ladder").study.arms if a.name in ("g3", "g7", "a3", "a4-always", "a4-never")
    )
    runs = (planted(lambda *_: chance.random(), 27, claims=claims, arms=arms) for _ in range(25))
    assert sum(list(verdicts(run).values()).count("supported") for run in runs) <= 5


def test_the_report_says_no_measurable_advantage_and_warns_where_g7_wins_everywhere():
    tied, won = (render(find([planted(value, 18)])).decode() for value in (lambda *_: 0.5, g7_wins))
    assert "<h1>Instrument check: No measurable advantage of G7 over G3" in tied
    assert ("unequal resources" in tied, "unequal resources" in won) == (False, True)


def test_a_modules_worth_is_g7_less_its_ablation_and_the_front_leaves_out_what_is_dominated():
    def value(arm, measure):
        usual = {"score": 0.25 if arm == "a5" else 1, "total_cost": 3 if arm == "g7" else 1}
        return 0 if (arm, measure) == ("g0", "score") else usual.get(measure, 0)

    (ladder,) = analyse([planted(value, 18)]).ladders
    assert {m.ablation: m.score.estimate for m in ladder.modules if m.score.is_shown} == {"a5": 0.75}
    assert {each.cost.estimate for each in ladder.modules} == {0.5}
    assert [rung.name for rung in ladder.rungs if not rung.on_front] == ["g0", "g7"]


def test_an_axis_that_g0_lacks_still_keeps_a_safer_rung_on_the_front():
    def value(arm, measure):
        if measure == "false_commit_rate":
            return {"g0": None, "g7": 0}.get(arm, 0.5)
        return {"total_cost": 1 + int(arm[1]), "score": float(arm != "g0")}.get(measure, 0)

    (ladder,) = analyse([planted(value, 9)]).ladders
    assert [rung.name for rung in ladder.rungs if rung.on_front] == ["g0", "g1", "g7"]


def test_a_ladder_without_long_families_has_no_front():
    page = render(find([planted(g7_wins, 3)])).decode()
    assert ("<h2>The ladder" in page, "The Pareto front goes by" in page) == (True, False)


def test_a_lead_that_may_be_chance_is_not_called_a_win_everywhere():
    assert [ladder.warning for ladder in analyse([planted(g7_wins, 2)]).ladders] == [None]


def test_an_advantage_is_named_and_so_is_its_price():
    def gives_up_cheaply(arm, measure):
        return 0.1 if arm == "g7" and measure in ("score", "total_cost") else 1

    run = planted(gives_up_cheaply, 27, claims=(CLAIMS["overall"],))
    (ruling,) = judge_claims(run.card.study, run.arms)
    assert ruling.answer.endswith("in total cost. It is measurably worse in score, reliability.")


def test_an_effect_that_is_shown_is_not_ruled_out_by_the_wider_interval_of_an_alternative():
    run = planted(lambda *_: 0.5, 108, claims=(CLAIMS["M4"],))
    ahead = [each for each in run.episodes if each.arm == "g7" and each.place % 9 == 8][:6]
    for episode in ahead:
        episode.scores.measures.update(return_rate=1, revision_rate=1)
    (ruling,) = judge_claims(run.card.study, run.arms)
    assert all(0 < each.interval[0] < each.interval[1] < 0.15 for each in ruling.effects)
    assert ruling.verdict == "supported"


def test_curves_run_upwards_and_each_runs_own_points_head_its_table(capsys):
    arms = plan_study("horizon").study.arms
    runs = [planted(lambda *_: 1, 2, "horizon", arms=some) for some in (arms[::-1], arms[4:])]
    show_runtimes(analyse(runs))
    heads = [line.split()[1:] for line in capsys.readouterr().out.splitlines() if line.startswith("horizon")]
    assert heads == [["10", "50", "100", "500"], ["100", "500"]]


def test_sweeps_become_curves_and_budgets_the_cost_of_equal_success():
    def by_horizon(arm, _):
        return 0.5 if arm == "g3 horizon=500" else 1

    run = planted(by_horizon, 2, "horizon")
    curve = analyse([run]).curves[0]
    assert (curve.points, curve.lines) == (["10", "50", "100", "500"], {"g3": [1, 1, 1, 0.5], "g7": [1] * 4})
    assert "Score against horizon" in render(find([run])).decode()

    def by_budget(arm, measure):
        tokens = int(arm.partition("=")[2])
        return tokens if measure == "total_cost" else min(1 if arm < "g7" else 0.6, tokens / 10**6)

    prices = {
        each.agent: list(each.costs.values())
        for each in analyse([planted(by_budget, 2, "equal-success")]).prices
    }
    assert (prices["g3"], prices["g7"][1:]) == (pytest.approx([5e5, 8e5, 9.5e5]), [None, None])


def test_the_force_of_an_intention_is_about_0_where_actions_ignore_it():
    chance = random.Random(0)
    idle = [force([chance.choices("abc", k=4) for _ in "ij"]) for _ in range(40)]
    assert abs(sum(idle) / 40) < 0.1 < 1 < force([["a"] * 4, ["b"] * 4])
    assert force([["a"] * 4] * 2) == 0


def example(words, small):
    return Example(
        words=words, results={"g1": Result(success=small, cost=1), "g3": Result(success=1, cost=9)}
    )


def test_the_router_is_cheaper_where_briefs_tell_tasks_apart_and_says_so_where_it_fails():
    telling = judge_router(Routes(examples=[example("sum it", 1), example("ship it", 0)] * 10))
    assert (telling.score, telling.chosen, telling.best) == (1, {"g1": 10, "g3": 10}, "g3")
    assert "at a lower cost" in telling.sentence
    misleading = judge_router(Routes(examples=[example("do it", int(n < 4)) for n in range(20)]))
    assert "doesn't match g3" in misleading.sentence


def test_the_router_is_not_judged_on_a_task_that_it_saw_at_another_point_of_a_sweep():
    swept = [example(f"word{n}", int(n < 4)).model_copy(update={"task": n}) for n in range(12)] * 4
    routed = judge_router(Routes(examples=swept))
    assert (routed.tasks, routed.matches) == (12, False)
    with pytest.raises(InputError, match="on one task"):
        judge_router(Routes(examples=swept[::12]))


@pytest.mark.parametrize("name", STUDIES)
def test_each_study_has_a_small_preset_and_an_estimate_for_any_model(name):
    subject = {"model": "openai/any", "price": (2, 8)}
    small, full = (
        forecast(plan_study(name, choices=Choices(subject=subject, small=s))) for s in (True, False)
    )
    assert 0 < small.expected_tokens < full.expected_tokens < full.token_ceiling
    assert full.expected_cost == pytest.approx(2 * full.expected_tokens / 1e6, abs=0.01)
    assert forecast(plan_study(name, choices=Choices(tasks={"level": 2}))).expected_tokens is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "hypotheses: {margin: 0.1}\narms: [{agent: g3}]",
            "line 3: the hypotheses are about an arm called g7",
        ),
        ("hypotheses: {margin: 0.1}\narms: [{name: g7, agent: g3}]", "take the arm g7 for that agent"),
        ("arms: [{agent: shell, forks: 2}]", "line 3: `forks` sets a runtime's intention"),
        ("arms: [{agent: absent.yaml}]", "there is no harness file"),
    ],
)
def test_a_wrong_study_of_runtimes_is_refused_with_its_cause(tmp_path, text, message):
    (tmp_path / "s.yaml").write_text(
        f"tasks: {{suite: worlds, family: long}}\nmodel: scripted/careful\n{text}"
    )
    with pytest.raises(InputError, match=message):
        plan_study(tmp_path / "s.yaml")


def test_a_ladder_is_judged_forked_replayed_and_fitted_with_a_router_that_then_runs(tmp_path):
    run, router, steps = tmp_path / "run", tmp_path / "router.json", tmp_path / "steps.jsonl"
    study = {
        "tasks": {
            "suite": "worlds",
            "level": 0,
            "count": 8,
            "domain": "stock",
            "family": ["closed", "revision"],
        },
        "model": "scripted/stubborn",
        "arms": [{"agent": "g1"}, {"agent": "g3"}, {"agent": "g7", "forks": 2}],
        "hypotheses": {"margin": 0.2},
    }
    (tmp_path / "study.yaml").write_text(json.dumps(study))
    done = aer("study", tmp_path / "study.yaml", "--secret", "ladder", "--out", run)
    assert "Instrument check: No measurable advantage of G7" in done.stdout, done.stderr
    assert len(json.loads((run / "run.json").read_text())["study"]["claims"]) == len(CLAIMS)
    forces = [float(row["intention_force"]) for row in rows(run) if row["intention_force"]]
    assert (len(forces), min(forces) > 0) == (4, True)

    assert aer_json("replay", run, "--steps", steps)["ok"]
    sent = [
        row for row in map(json.loads, steps.read_text().splitlines()) if row["effect_type"] == "irreversible"
    ]
    assert {(row["system_variant"], row["commit_state"]) for row in sent} == {
        ("g1", None),
        ("g3", None),
        ("g7", "committed"),
    }
    assert all(len(row) == 32 and row["world_state_before"] for row in sent)

    assert aer_json("router", run, "--out", router)["judged"]["chosen"] == {"g3": 4, "g7": 4}
    unseen = "worlds --level 0 --domain stock --family closed,revision --count 2 --secret unseen"
    agents = ("--agent", router, "--agent", "g3", "--agent", "g7", "--model", "scripted/stubborn")
    routed, low, high = aer_json("run", *unseen.split(), *agents, "--out", tmp_path / "new")["arms"]
    assert (routed["score"], low["score"], high["score"]) == (1, 0.5, 1)
    assert routed["tokens"] < high["tokens"]


def test_a_module_from_another_package_runs_by_its_entry_point(tmp_path, monkeypatch):
    arguments = ("worlds", "--level", 0, "--family", "distraction", "--model", "scripted/careful")
    arguments += ("--agent", EXAMPLE / "rationed.yaml", "--out", tmp_path / "run")
    assert "line 2: unknown module 'ration'" in aer("run", *arguments).stderr
    options = ["--quiet", "--no-deps", "--no-build-isolation", "--target", tmp_path / "site"]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, EXAMPLE], check=True)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    (arm,) = aer_json("run", *arguments, env=None)["arms"]
    ledger = next((tmp_path / "run").glob("episodes/*/ledger.jsonl")).read_text()
    assert (arm["arm"], arm["score"], "your ration is used up" in ledger) == ("rationed", 0, True)
