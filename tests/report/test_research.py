"""Robustness, the research gap, leverage, return curves and the two graphs."""

from dataclasses import replace

import pytest
from report.made_runs import add_measures, make_run, model_arm, put

from aerbench.api.reporting import make_report
from aerbench.core import stored
from aerbench.core.explanation import Edge, Explanation
from aerbench.core.scores import Point
from aerbench.core.task import Settings
from aerbench.lab.study import Arm

ACTIVE = model_arm("active", "openai/m")


def programs_run(folder, scores, count=2):
    """Each episode's raw score is its score."""
    run = make_run(folder / "run", scores, count=count)
    for number, given in enumerate(scores.values()):
        for place, score in enumerate(given if isinstance(given, list) else [given] * count):
            add_measures(run, f"e{number}-{place}", raw_score=score)
    return run


def gains(run):
    return [
        (each.kind, each.first, each.second, each.difference) for each in make_report([run]).research.gains
    ]


def test_robustness_is_the_share_of_the_base_score_that_is_kept(tmp_path, show):
    base = replace(ACTIVE, name="on the base", settings=Settings(base=True))
    run = programs_run(tmp_path, {base: 0.8, ACTIVE: [0.1, 0.3], model_arm("another model"): 0.9})
    (found,) = make_report([run]).research.robustness
    assert (found.base, found.mutated) == ("on the base", "active")
    assert (found.robustness, found.variance) == pytest.approx((0.25, 0.02), abs=1e-5)
    assert "0.250" in show(run).inner_text("#robustness")


def test_the_research_gap_sets_an_agent_beside_itself_without_actions(tmp_path, show):
    arms = {
        ACTIVE: 0.75,
        model_arm("still", "openai/m", actions=0): 0.25,
        model_arm("hurried", "openai/m", actions=0, seconds=5): 0.1,
        Arm("investigator", "investigator"): 1.0,
        Arm("static", "static"): 0.125,
    }
    run = programs_run(tmp_path, arms)
    assert gains(run) == [
        ("research gap", "active", "still", 0.5),
        ("research gap", "investigator", "static", 0.875),
    ]
    assert "+0.875" in show(run).inner_text("#gains")


def test_arms_that_arent_on_programs_have_no_research(tmp_path, show):
    run = make_run(tmp_path / "run", {ACTIVE: 0.75, model_arm("still", "openai/m", actions=0): 0.25}, count=2)
    assert gains(run) == []
    assert show(run).locator("#research, .returns").count() == 0


def test_a_return_curve_holds_each_drafts_score_until_the_next(tmp_path, show):
    run = make_run(tmp_path / "run", {ACTIVE: [1.0, 0.5]}, count=2)
    drafts = [[(10, 0.2), (40, 1.0)], [(20, 0.5)]]
    for place, some in enumerate(drafts):
        add_measures(run, f"e0-{place}", tuple(Point(actions, None, 0, score, {}) for actions, score in some))
    (curve,) = make_report([run]).return_curves
    assert curve.resource == "actions"
    assert [dict(curve.points)[actions] for actions in (8, 10, 20, 38, 40)] == [0, 0.1, 0.35, 0.35, 0.75]
    assert show(run).locator(".returns .curve line").count() == 20


def test_the_claimed_graph_stands_beside_the_true_one(tmp_path, show):
    run = make_run(tmp_path / "run", {ACTIVE: 0.5}, count=1)
    edges = (
        Edge("stress", "ill", True, True, True),
        Edge("<b>gold</b>", "ill", False, True, False),
        Edge("ill", "strength", True, False, False),
    )
    put(run / "revealed/explanations/e0-0.json", stored.dump(Explanation((), None, edges)))
    page = show(run)
    page.click("#rows tr")
    page.click("summary:has-text('1 of 2 edges found, 1 claimed wrongly')")
    wrong = [each.locator(".is-wrong").text_content() for each in page.locator(".graphs figure").all()]
    assert wrong == ["ill → strength", "<b>gold</b> → ill"]
