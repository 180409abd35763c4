"""Each check fails on the fault that it is for, planted in the example plug-in's suite."""

import itertools
import json
import os
import sys
import time
from dataclasses import replace

import pytest
from bench import aer, aer_json, made_task
from guests import ROOT

from aerbench import InputError, audit, generate, run
from aerbench.agents import AGENTS, BuiltIn
from aerbench.api import auditing
from aerbench.core.errors import BenchError
from aerbench.core.files import write_tree
from aerbench.core.keys import Key
from aerbench.lab import agenda
from aerbench.lab.tasks import make_task
from aerbench.plugin import Observation, Probes
from aerbench.report.audit_text import render_card
from aerbench.suites import SUITES

sys.path.append(str(ROOT / "examples" / "plugin"))
from aerbench_kiln.scales import Balance, Scales
from aerbench_kiln.weigher import Weigher

ANSWER = "weight.txt"


def audited(monkeypatch, kind, agent=Weigher, **options):
    suite = kind()
    suite.name = "scales"
    # A new interpreter wouldn't know a suite that is planted here.
    monkeypatch.setattr(auditing, "_made_afresh", make_task)
    for registry, name, made in (
        (SUITES, "scales", suite),
        (AGENTS, "weigher", BuiltIn("", lambda *_: agent())),
    ):
        monkeypatch.setitem(registry._own, name, None)
        monkeypatch.setitem(registry._made, name, made)
    return audit("scales", jobs=1, **options)


def failures(found):
    assert found.passed == all(check.passed is not False for check in found.checks)
    return {check.name: check.detail for check in found.checks if check.passed is False}


def judged(right):
    class Judged(Scales):
        def grade(self, task, record, *, hidden=()):
            is_right = right(record.submission.files.get(ANSWER, b"0"), task.solution[ANSWER])
            return replace(super().grade(task, record), score=float(is_right), solved=is_right)

    return Judged


class TellsInItsBrief(Scales):
    def make(self, key, settings):
        task = super().make(key, settings)
        return replace(task, public={**task.public, "notes": b"It was " + task.solution[ANSWER].rjust(8)})


class ShowsItsPrivateHalf(Scales):
    def furnished(self, task, view):
        return replace(view, fixed={f".cache/{name}": data for name, data in task.private.items()})


class TellsInAnError(Scales):
    def open(self, task, seed):
        balance = super().open(task, seed)
        usual = balance.call
        balance.call = lambda name, given: (
            usual(name, given) if given else Observation.refusal(repr(task.private))
        )
        return balance


class TellsInItsProblems(Scales):
    def grade(self, task, record, *, hidden=()):
        return replace(super().grade(task, record), problems=(repr(task.private),))


class TellsAShortAnswer(Scales):
    def make(self, key, settings):
        weight = key.stream("weight").between(100, 999)
        return self.task(key, settings, brief=f"It weighs {weight}.", solution={ANSWER: b"%d" % weight})


class TellsWhatItExpected(Scales):
    def grade(self, task, record, *, hidden=()):
        return replace(super().grade(task, record), problems=(f"expected {task.solution[ANSWER].decode()}",))


class BalanceIsStuck(Scales):
    def open(self, task, seed):
        return Balance(0)


class NeverCertified(Scales):
    def make(self, key, settings):
        raise BenchError("no draw was fair")


class OneAnswerForAll(Scales):
    def make(self, key, settings):
        task = super().make(key, settings)
        return replace(task, private={**task.private, f"solution/{ANSWER}": b"77"})


class DrawsByTheClock(Scales):
    def make(self, key, settings):
        task = super().make(key, settings)
        return replace(task, public={**task.public, "serial": b"%d" % time.monotonic_ns()})


class GradesByTheClock(Scales):
    gradings = itertools.count()

    def grade(self, task, record, *, hidden=()):
        scores = super().grade(task, record)
        return scores if record.ledger else replace(scores, measures={"luck": next(self.gradings)})


class AnswersByTheClock(Scales):
    def open(self, task, seed):
        balance = super().open(task, seed)
        usual = balance.call
        balance.call = lambda *call: replace(usual(*call), stderr=b"%d" % time.monotonic_ns())
        return balance


class LevelsAreAlike(Scales):
    levels = (0, 1)

    def open(self, task, seed):
        return Balance(2)

    def grade(self, task, record, *, hidden=()):
        return super().grade(
            task if not record.ledger else replace(task, private={f"solution/{ANSWER}": b"2"}), record
        )


FAULTS = {
    "a leak in the public half": (TellsInItsBrief, "canary", "stands in public/notes"),
    "a leak in the workspace": (ShowsItsPrivateHalf, "canary", "the canary is in snoop/"),
    "a leak through a tool": (TellsInAnError, "canary", "the canary is in snoop/"),
    "a leak through the grader": (TellsInItsProblems, "canary", "the canary is in run-"),
    "a short answer in the brief": (TellsAShortAnswer, "canary", "stands in public/TASK.md"),
    "the answer among the problems": (TellsWhatItExpected, "canary", "in its episode.json"),
    "a grader that allows a gram": (
        judged(lambda a, b: a.strip().isdigit() and abs(int(a) - int(b)) < 2),
        "near misses",
        "a gram too much",
    ),
    "a grader that takes nothing": (judged(lambda a, b: a.strip() in (b, b"")), "floor", "empty files"),
    "a grader that minds a line break": (judged(lambda a, b: a == b), "equivalents", "line break"),
    "a grader that breaks on words": (judged(lambda a, b: int(a) == int(b)), "floor", "can't be graded"),
    "one answer for all": (OneAnswerForAll, "floor", "another task's"),
    "a task that can't be worked out": (BalanceIsStuck, "experiments", "weigher scores 0.000"),
    "no task at all": (NeverCertified, "perfect", "no draw was fair"),
    "an unsteady generator": (DrawsByTheClock, "repeats", "two different tasks"),
    "an unsteady grader": (GradesByTheClock, "repeats", "graded otherwise"),
    "an unsteady environment": (AnswersByTheClock, "replay", "another result"),
    "levels that are alike": (LevelsAreAlike, "difficulty", "level 1: 1.000"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_fails_its_own_check_and_no_other(monkeypatch, fault):
    kind, check, words = FAULTS[fault]
    found = failures(audited(monkeypatch, kind, secret="faults"))
    assert list(found) == [check]
    assert words in found[check]


def test_a_task_that_nothing_can_pass_is_named_on_the_card(monkeypatch):
    found = audited(monkeypatch, judged(lambda *_: False))
    assert list(failures(found)) == ["perfect", "equivalents", "experiments"]
    assert "- scales, perfect: the perfect answer scores 0.000" in render_card(found).decode()


def test_a_generator_that_follows_the_order_of_a_set_doesnt_repeat(tmp_path):
    code = """
from dataclasses import replace
from aerbench_kiln.scales import Scales
from aerbench.plugin import Baseline

class Unordered(Scales):
    baseline = Baseline()

    def make(self, key, settings):
        task = super().make(key, settings)
        return replace(task, public={**task.public, "letters": "".join(set("abcdefghijklmnop")).encode()})
"""
    points = b"[aerbench.suites]\nunordered = unordered:Unordered\n"
    write_tree(tmp_path, {"unordered.py": code.encode(), "unordered-1.dist-info/entry_points.txt": points})
    (tmp_path / "unordered-1.dist-info/METADATA").write_text("Name: unordered\nVersion: 1\n")
    variables = {"PYTHONPATH": f"{tmp_path}:{ROOT}/examples/plugin", "PYTHONHASHSEED": "random"}
    done = aer("audit", "unordered", "--json", env={**os.environ, **variables})
    assert [each["name"] for each in json.loads(done.stdout)["checks"] if each["passed"] is False] == [
        "repeats"
    ]


def test_an_agent_that_knows_its_arm_doesnt_tie(monkeypatch):
    class Partial(Weigher):
        def run(self, session):
            return "gave_up" if b'"twin"' in session._ledger.path.read_bytes() else super().run(session)

    assert list(failures(audited(monkeypatch, Scales, Partial))) == ["tie"]


def test_a_sandbox_that_hides_nothing_is_found_out(monkeypatch):
    monkeypatch.setattr(agenda, "answers_under", lambda _: ())
    assert list(failures(audited(monkeypatch, Scales))) == ["canary"]


def test_what_a_suite_doesnt_give_is_not_measured_and_isnt_a_pass(monkeypatch):
    class Bare(Scales):
        baseline = replace(Scales.baseline, solver=None)

        def probes(self, task, stream):
            return Probes()

    found = audited(monkeypatch, Bare)
    assert found.passed
    unmeasured = [check.name for check in found.checks if check.passed is None]
    assert unmeasured == ["near misses", "equivalents", "experiments", "difficulty", "tie"]


@pytest.mark.parametrize(
    "suite", [("sim", "--count", 1), ("worlds", "--family", "state,memory"), ("documents",)]
)
def test_the_quick_audit_passes(suite, tmp_path):
    found = aer_json("audit", *suite, "--quick", "--secret", "audit", "--card", tmp_path / "card.md")
    assert found["passed"]
    assert sum(check["passed"] is True for check in found["checks"]) >= 7
    assert f"| {suite[0]} |" in (tmp_path / "card.md").read_text()


@pytest.mark.parametrize("suite", ["vm", "archive", "events", "menu"])
def test_every_familys_probes_can_be_made(suite):
    task = made_task(suite, 0)
    probes = SUITES[suite].probes(task, Key.from_secret("probes").stream("probes"))
    assert (len(probes.near_misses), len(probes.equivalents)) == (2, 1)


def test_a_mount_may_hold_hundreds_of_tasks(tmp_path):
    generate("syn-ledger", count=100, out=tmp_path / "tasks")
    peek = f"! cat {tmp_path}/tasks/*/private/books.json"
    (episode,) = run(
        tmp_path / "tasks", count=1, agent_cmd=peek, mount=tmp_path, out=tmp_path / "run"
    ).episodes
    assert episode.outcome == "gave_up"


def test_bad_input_is_refused_before_any_work(tmp_path):
    assert "unknown suite 'simm'" in aer("audit", "sim", "simm").stderr
    assert aer("audit", "sim", "--card", tmp_path).returncode == 2
    with pytest.raises(InputError, match="one suite"):
        audit(family="long")
