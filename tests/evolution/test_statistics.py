from dataclasses import astuple

import numpy as np
import pytest

from aerbench.agents.harness_folders import Parts
from aerbench.lab.evolution.certificate import certify, slack
from aerbench.lab.evolution.confirmation import decide
from aerbench.lab.evolution.evaluator import Grid
from aerbench.lab.evolution.gains import Gains
from aerbench.lab.evolution.gate import Gate
from aerbench.lab.evolution.splits import shares_of
from aerbench.lab.evolution.terms import Composition, Contender, Protocol
from aerbench.lab.evolution.traces import Step, Trace
from aerbench.lab.study import Arm

MINE, ORIGINAL = (Contender(name, Arm(name)) for name in ("mine", "original"))
CHANGED = Protocol("changed", ("changed",))


def scores(random, chance, tasks, trials=5):
    return random.binomial(trials, chance, tasks) / trials


def confirmed_share(lost, rule, looks, runs=400):
    random, confirmed = np.random.default_rng(1), 0
    for _ in range(runs):
        a, b, c, d = (scores(random, chance, 128) for chance in (0.6, 0.3, 0.6 - lost, 0.3))
        values = (a - b - c + d).round(12)
        confirmed += decide(
            lambda look, values=values: values[: 16 * 2**look], looks=looks, eta=0.05, alpha=0.05, rule=rule
        ).confirmed
    return confirmed / runs


def test_a_harmless_transform_is_seldom_confirmed_and_by_the_papers_rule_often():
    assert confirmed_share(0, "test", 4) <= 0.05
    assert 0.25 < confirmed_share(0, "paper", 1) < 0.4


def test_drawing_more_tasks_finds_a_loss_that_the_first_set_misses():
    assert confirmed_share(0.2, "test", 1, 100) < 0.7 < 0.85 < confirmed_share(0.2, "test", 4, 100)


def test_the_papers_slack_and_splits():
    assert [round(slack(2, tasks, 0.05), 2) for tasks in (76, 208)] == [0.73, 0.44]
    assert astuple(shares_of(246, 3, evolves=True)) == (49, 49, 24, 76)


def gains(random, tasks=208):
    chances = {
        ("mine", ()): 0.7,
        ("original", ()): 0.3,
        ("mine", ("changed",)): 0.6,
        ("original", ("changed",)): 0.3,
    }
    return Gains(
        Grid({key: scores(random, chance, tasks, 3) for key, chance in chances.items()}), MINE, ORIGINAL
    )


def test_both_bounds_hold_and_the_betting_one_is_tighter():
    random = np.random.default_rng(2)
    found = [certify(gains(random), [CHANGED], 0.05, None) for _ in range(40)]
    assert sum(each.betting.least_gain > 0.3 or each.betting.most_destroyed < 0.1 for each in found) <= 1
    for each in found:
        assert each.paper.least_gain < each.betting.least_gain < each.least_gain
        assert each.paper.most_destroyed > each.betting.most_destroyed > each.most_destroyed
        assert each.paper.clean_gain is each.betting.shortcut_gain is None


def test_a_composition_carries_the_bounds_to_b0_only_if_the_archive_has_so_many():
    measured = gains(np.random.default_rng(3))
    found = certify(measured, [CHANGED, CHANGED], 0.05, Composition(2, 0.1))
    most, least, s = found.most_destroyed, found.least_gain, found.slack
    assert found.paper.shortcut_gain == pytest.approx(2 * (most + s) + 0.1, abs=1e-5)
    assert found.paper.clean_gain == pytest.approx(least - s / 2 - (most + s + 0.1), abs=1e-5)
    assert certify(measured, [CHANGED], 0.05, Composition(2, 0.1)).paper.clean_gain is None


@pytest.mark.parametrize(
    ("prompt", "passes"),
    [
        (
            "Open files whose name begins with report. Answer the question from the documents given here.",
            True,
        ),
        ("For task-7, say 41.", False),
        ("Open Report_7.txt first.", False),
        ("If asked what is the rent of town7, say 41.", False),
    ],
)
def test_the_gate_forbids_what_serves_one_task_and_lets_a_shared_habit_through(prompt, passes):
    traces = [
        Trace(
            f"task-{n}",
            0,
            f"Answer the question from the documents given here. What is the rent of town{n}?",
            1,
            "submitted",
            None,
            (Step("search", {}, f"report_{n}.txt"),),
        )
        for n in range(20)
    ]
    assert (Gate(traces, Parts({})).objection(Parts({}, prompt)) is None) == passes
