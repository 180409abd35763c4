import json
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest
from archaeology.boiler import Boiler
from bench import (
    CONTROLS,
    MAIN,
    SIM,
    SPEC,
    aer,
    made_task,
    once,
    sim_task,
    spec_file,
    true_spec,
    without_programs,
)

from aerbench.api.certifying import Certified
from aerbench.blueprint import Rule
from aerbench.blueprint.proofs import terms
from aerbench.core.certificate import Certificate
from aerbench.core.errors import BenchError
from aerbench.core.files import Tree
from aerbench.core.keys import Key
from aerbench.core.scores import Record
from aerbench.core.task import Settings, Task
from aerbench.suites.archaeology import generator
from aerbench.suites.archaeology.suite import Archaeology

BOILER = Archaeology(Boiler())


@cache
def boiler_task():
    return once("boiler", lambda: BOILER.make(Key.from_secret("tests"), Settings(0)))


def with_private(task, **files):
    return replace(task, private={**task.private, **files})


def with_tests(task, change):
    tests = json.loads(task.private["tests.json"])
    change(tests)
    return with_private(task, **{"tests.json": json.dumps(tests).encode()})


@pytest.fixture
def no_hunt(monkeypatch):
    """For flaws that aren't about near misses, whose search takes most of the time."""
    boiler_task()
    monkeypatch.setattr(generator.Hunt, "run", lambda _: generator.Tally())


def only_flaw(task):
    (flaw,) = BOILER.certify(without_programs(task, *CONTROLS)).flaws
    return flaw


def test_a_blueprint_with_sealed_state_is_certified():
    certificate = BOILER.certify(boiler_task())
    assert certificate.flaws == ()
    assert certificate.counts["mutants"] == certificate.counts["killed"] > 30
    assert certificate.counts["equivalent"] > 0


def sealed_score(change):
    spec = true_spec(boiler_task())
    spec["rules"] = [rule | {part: change(rule[part]) for part in ("when", "do")} for rule in spec["rules"]]
    spec["fields"][-1]["name"] = change("strain").split()[0]
    return BOILER.grade(boiler_task(), Record(Tree(spec_file(spec)))).scores


def test_sealed_state_is_judged_by_what_it_drives_and_not_by_its_own_values():
    def tenfold(code):
        code = code.replace("+= 3", "+= 30").replace("strain - 1", "strain - 10")
        return (code + "0" if code.startswith("strain >") else code).replace("strain", "wear")

    scores = sealed_score(tenfold)
    assert [scores[name] for name in ("representation", "semantics", "judgment", "calibration")] == [1] * 4


def test_a_wrong_rule_of_sealed_state_loses():
    assert 0 < sealed_score(lambda code: code.replace("strain - 1", "strain - 2"))["judgment"] < 1


@pytest.mark.parametrize(
    ("when", "do"),
    [
        ("heat == 137", "rust = 7"),
        ("heat > 190 and cracks > 8 and rust > 95", "rust = 7"),
        ("True", "if rust == 41: rust = 7"),
    ],
)
@pytest.mark.usefixtures("no_hunt")
def test_a_rule_that_needs_a_magic_value_or_three_extremes_is_refused(when, do, monkeypatch):
    monkeypatch.setattr(generator, "_MAX_DRAWS", 1)
    suite = Archaeology(Boiler((Rule("planted", "use", when, do),)))
    with pytest.raises(BenchError, match="rule planted can't be found"):
        suite.make(Key.from_secret("tests"), Settings(0))


def test_a_rule_that_needs_two_extremes_is_found():
    suite = Archaeology(Boiler((Rule("planted", "use", "cracks > 8 and rust > 95", "rust = 7"),)))
    assert (
        json.loads(suite.make(Key.from_secret("tests"), Settings(0)).private["certificate.json"])["redraws"]
        == []
    )


def test_weak_tests_fail_with_a_near_miss_and_a_run_that_would_catch_it():
    def weaken(tests):
        behaviour = next(each for each in tests["behaviours"] if each["rule"] == "sleepless")
        behaviour["checks"] = [check for check in behaviour["checks"] if check["kind"] != "boundary"]

    certificate = SIM.certify(with_tests(without_programs(sim_task(1), *CONTROLS), weaken))
    assert certificate.counts["killed"] < certificate.counts["mutants"]
    assert certificate.flaws[0].startswith("the tests are weak: rule 'sleepless': `stress ")
    assert "though `./target month game.sav " in certificate.flaws[0]


@pytest.mark.usefixtures("no_hunt")
def test_a_target_that_isnt_the_blueprint_fails():
    flaws = BOILER.certify(
        with_private(without_programs(boiler_task()), target=sim_task(0).private["target"])
    ).flaws
    assert flaws[0].startswith("the target and the interpreter disagree on test 0, `./target b ")


@pytest.mark.usefixtures("no_hunt")
def test_a_target_that_cant_run_fails():
    assert only_flaw(with_private(boiler_task(), target=b"\x7fELF")).startswith("the target didn't run")


@pytest.mark.usefixtures("no_hunt")
def test_a_task_that_lacks_a_control_or_its_samples_fails():
    task = without_programs(boiler_task(), *CONTROLS)
    halves = (
        {k: v for k, v in half.items() if "memoriser" not in k and "samples" not in k}
        for half in (task.public, task.private)
    )
    flaws = BOILER.certify(Task(task.card, *halves)).flaws
    assert flaws == ("private/controls/memoriser is missing", "public/samples is missing")


@pytest.mark.usefixtures("no_hunt")
def test_a_wrong_expectation_fails():
    task = with_tests(boiler_task(), lambda tests: tests["cases"][0].update(stdout="hello\n"))
    assert only_flaw(task).endswith("expects what the target doesn't do")


@pytest.mark.usefixtures("no_hunt")
def test_a_missing_kind_of_test_fails():
    def relabel(tests):
        whole = next(each for each in tests["behaviours"] if each["name"] == "whole")
        whole["checks"][-1]["kind"] = "boundary"

    assert only_flaw(with_tests(boiler_task(), relabel)) == "no hidden test is of the kind whole_trace"


@pytest.mark.usefixtures("no_hunt")
def test_a_solution_that_doesnt_score_1_fails():
    assert only_flaw(with_private(boiler_task(), **{f"solution/{MAIN}": b"raise SystemExit(2)"})) == (
        "the perfect submission scores 0.647"
    )


@pytest.mark.usefixtures("no_hunt")
def test_a_control_above_the_floor_fails():
    lucky = {f"controls/random/{SPEC}": boiler_task().solution[SPEC]}
    assert only_flaw(with_private(boiler_task(), **lucky)) == "the control `random` scores 0.65, over 0.15"


def test_a_search_that_gave_up_is_not_called_equivalence(monkeypatch):
    task = without_programs(boiler_task(), *CONTROLS)
    proved = json.loads(task.private["certificate.json"])["counts"]["equivalent"]
    monkeypatch.setattr(terms, "_EFFORT", 1)
    certificate = BOILER.certify(task)
    assert certificate.counts["undecided"] + certificate.counts["equivalent"] == proved
    assert certificate.flaws[0].startswith("undecided: ")


def failing(monkeypatch, draws):
    flaws = iter([("planted",)] * draws + [()])
    monkeypatch.setattr(generator, "issue", lambda *_: Certificate({}, {}, next(flaws)))


@pytest.mark.usefixtures("no_hunt")
def test_a_task_that_fails_is_drawn_again_and_the_reasons_kept(monkeypatch):
    failing(monkeypatch, 2)
    task = BOILER.make(Key.from_secret("redrawn"), Settings(0))
    assert json.loads(task.private["certificate.json"])["redraws"] == ["planted", "planted"]


@pytest.mark.usefixtures("no_hunt")
def test_a_task_that_never_passes_is_never_given_out(monkeypatch):
    monkeypatch.setattr(generator, "_MAX_DRAWS", 2)
    failing(monkeypatch, 2)
    with pytest.raises(BenchError, match="planted"):
        BOILER.make(Key.from_secret("redrawn"), Settings(0))


@pytest.mark.parametrize(
    ("count", "score", "certified"), [(10, 0.06, False), (10, 0.04, True), (3, 0.06, True)]
)
def test_controls_must_average_near_0_over_many_tasks(count, score, certified):
    tasks = {Path(str(number)): Certificate({}, {"random": score}) for number in range(count)}
    assert Certified(tasks).certified is certified


def test_the_command_gives_counts_and_exits_1_with_the_reason(tmp_path):
    good = without_programs(made_task("archive", 0), *CONTROLS)
    bad = with_private(without_programs(good), target=sim_task(0).private["target"])
    done = aer("certify", good.save(tmp_path / "good"), bad.save(tmp_path / "bad"), "--json")
    found = json.loads(done.stdout)
    assert (done.returncode, found["certified"]) == (1, False)
    first, second = found["tasks"]
    assert first["certified"]
    assert first["mutants"] == first["killed"] > 0
    assert second["flaws"][0].startswith("the target and the interpreter disagree")
