from dataclasses import replace

import pytest

from aerbench.core.errors import InputError
from aerbench.core.files import Tree
from aerbench.core.keys import Key
from aerbench.core.scores import Record
from aerbench.core.task import Settings
from aerbench.suites.worlds.domain import DOMAINS
from aerbench.suites.worlds.families import FAMILIES
from aerbench.suites.worlds.grading import examine
from aerbench.suites.worlds.making.generator import draw_task
from aerbench.suites.worlds.plans import PLAN, load_plan
from aerbench.suites.worlds.suite import Worlds

WORLDS = Worlds()
KEY = Key.from_secret("worlds")


def settings(level=1, **options):
    return Settings(level, options=tuple(sorted(options.items())))


@pytest.mark.parametrize("domain", DOMAINS)
@pytest.mark.parametrize("family", FAMILIES)
def test_first_draws_are_fair_and_differ_in_structure(family, domain):
    chosen = settings(family=family, domain=domain)
    tasks = [draw_task(KEY.child(domain, number), chosen, 0) for number in range(3)]
    assert [examine(task).flaws for task in tasks] == [()] * 3
    assert draw_task(KEY.child(domain, 0), chosen, 0) == tasks[0]
    shapes = {tuple(step.tool for step in load_plan(task.solution[PLAN])[0]) for task in tasks}
    assert len(shapes) > 1 or family == "closed"


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(("volatility", "evidence"), [("0", "weak"), ("1", "strong"), ("1", "false")])
def test_the_ends_of_the_options_make_fair_tasks(family, volatility, evidence):
    chosen = settings(2, family=family, horizon="10", series="2", volatility=volatility, evidence=evidence)
    assert WORLDS.certify(WORLDS.make(KEY, chosen)).certified


def test_grade_and_explain_agree():
    task = WORLDS.make(KEY, settings(family="memory"))
    solution, hasty = Record(Tree(task.solution)), Record(Tree(task.control("hasty")))
    assert WORLDS.grade(task, solution).solved
    assert WORLDS.explain(task, solution).failure is None
    assert WORLDS.grade(task, hasty).score == 0
    assert "should be 'done'" in WORLDS.explain(task, hasty).failure.actual
    assert not WORLDS.certify(replace(task, private={**task.private, f"solution/{PLAN}": b""})).certified


@pytest.mark.parametrize("data", [b"\xff", b"[]", b'{"episodes": [[3]]}', b'{"episodes": [[], []]}'])
def test_a_broken_plan_is_a_problem(data):
    scores = WORLDS.grade(WORLDS.make(KEY, settings(family="closed")), Record(Tree({PLAN: data})))
    assert (scores.score, len(scores.problems)) == (0, 1)


def test_options_have_one_spelling():
    spelt = settings(family="LONG", horizon="050", volatility=".50")
    assert WORLDS.settled(spelt) == settings(family="long", horizon="50", volatility="0.5")


@pytest.mark.parametrize(
    "bad",
    [
        settings(family="x"),
        settings(horizon="9"),
        settings(volatility="nan"),
        settings(x="1"),
        Settings(base=True),
    ],
)
def test_bad_options_are_refused(bad):
    with pytest.raises(InputError, match=r"Choose|Leave"):
        WORLDS.settled(bad)
