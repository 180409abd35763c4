"""The contract that every family keeps."""

import ast
import json
import os
import re
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from itertools import islice

import pytest
from bench import SPEC, made_task, once, spec_file, true_spec, without_programs

from aerbench.blueprint import build
from aerbench.blueprint.interplay import Interplay
from aerbench.blueprint.near_misses import near_misses
from aerbench.blueprint.source import parse_block
from aerbench.core.certificate import MEAN_FLOOR
from aerbench.core.files import Tree
from aerbench.core.keys import Key
from aerbench.core.scores import Record
from aerbench.core.task import Settings
from aerbench.suites import SUITES
from aerbench.suites.archaeology.examiner import Examiner
from aerbench.suites.archaeology.hidden import Case
from aerbench.suites.archaeology.shipped import FAMILIES
from aerbench.suites.archaeology.spec import read_spec

each_family = pytest.mark.parametrize("name", [family.name for family in FAMILIES])
pytestmark = each_family


def stream(*labels):
    return Key.from_secret("contract").stream(*labels)


def spec_marks(name, spec):
    grader = SUITES[name].grader(made_task(name, 2))
    read = read_spec(spec_file(spec), grader.family.commands)
    assert read.problems == ()
    return grader.mark(read, lambda runs: [None] * len(runs))[0]


def test_a_stored_task_is_certified_afresh_with_the_counts_that_it_was_made_with(name):
    task = made_task(name, 1 if name in ("sim", "archive") else 0)
    certificate = SUITES[name].certify(without_programs(task, "controls/random"))
    assert certificate.flaws == ()
    assert certificate.counts == json.loads(task.private["certificate.json"])["counts"]
    assert certificate.counts["mutants"] == certificate.counts["killed"] > 0
    assert certificate.controls["nothing"] == certificate.controls["memoriser"] == 0


def test_the_memoriser_is_perfect_on_the_base(name):
    task = made_task(name, 1, base=True)
    assert SUITES[name].grade(task, Record(Tree(task.control("memoriser")))).solved


def test_one_secret_gives_the_same_task_in_another_process(name, tmp_path):
    levels = {family.name: 1 for family in FAMILIES} | {"sim": 2, "vm": 3}

    def make_all():
        script = (
            "import bench, pathlib, sys\n"
            f"for each in {levels}.items(): bench.fresh_task(*each).save(pathlib.Path(sys.argv[1]))"
        )
        environment = {**os.environ, "PYTHONPATH": "tests", "PYTHONHASHSEED": "12345"}
        subprocess.run([sys.executable, "-c", script, tmp_path], env=environment, check=True)
        return tmp_path

    task = made_task(name, levels[name])
    assert type(task).load(once("another process", make_all) / task.card.id) == task


def test_the_brief_and_the_manual_hold_nothing_of_the_secret(name):
    family, task = SUITES[name].family, made_task(name, 2)
    assert task.public["MANUAL.md"].decode() == family.manual(Settings(2))
    assert family.contract(Settings(2)) in task.public["TASK.md"].decode()
    assert {path.partition("/")[0] for path in task.public} == {"MANUAL.md", "TASK.md", "samples"}


def test_what_the_secret_changed_carries_most_of_the_weight(name):
    tests = SUITES[name].grader(made_task(name, 2)).tests
    stale = sum(each.weight for each in tests.behaviours if each.name in tests.given["fidelity"])
    assert stale < sum(each.weight for each in tests.behaviours) / 2


def test_scale_multiplies_the_rules(name):
    one, three = (
        SUITES[name].family.mutated(Settings(2, scale=scale), stream()).blueprint for scale in (1, 3)
    )
    assert len(build(three).blueprint.rules) >= 2 * len(one.rules)


def test_target_and_interpreter_agree_beyond_the_hidden_tests_even_on_spoilt_files(name):
    suite, task, draws = SUITES[name], made_task(name, 2), stream()
    examiner = Examiner(suite.world(task), task.card.settings)
    with closing(suite.open(task, 0)) as target:
        for run in islice(suite.family.experiments(examiner, draws, None), 40):
            spoilt = {path: bytes(b ^ draws.chance(0.02) for b in file) for path, file in run.files.items()}
            for each in (run, replace(run, files=spoilt)):
                assert Case.of(each, target.run(each)) == examiner.observe(each)


def test_names_the_order_of_fields_and_the_splitting_of_a_rule_dont_matter(name):
    spec = true_spec(made_task(name, 2))
    names = {field["name"]: f"v{number}_" for number, field in enumerate(spec["fields"])}

    def renamed(entry, *keys):
        def rename(code):
            return re.sub(r"'[^']*'|\"[^\"]*\"|(?<![.\w])\w+", lambda word: names.get(word[0], word[0]), code)

        return entry | {key: rename(entry[key]) for key in keys if key in entry}

    def halves(rule):
        """By a flag that the first half raises, which suits any rule."""
        yield rule | {"name": "first", "do": "begun = 1"}
        yield rule | {"name": "second", "when": "begun", "do": f"begun = 0\n{rule['do']}"}

    fields = [renamed(field, "name", "decode", "encode") for field in reversed(spec["fields"])]
    rules = [renamed(half, "when", "do") for rule in spec["rules"] for half in halves(rule)]
    marks = spec_marks(
        name,
        renamed(spec, "functions") | {"fields": [*fields, {"name": "begun", "start": 0}], "rules": rules},
    )
    assert marks["representation"].perfect
    assert marks["judgment"].perfect


def test_an_array_over_the_whole_file_earns_next_to_nothing(name):
    length = len(SUITES[name].world(made_task(name, 2)).blank)
    for size, order in ((1, "little"), (2, "little"), (2, "big")):
        field = {"name": "all", "offset": 0, "size": size, "order": order, "count": length // size}
        assert spec_marks(name, {"fields": [field]})["representation"].score() * 10 / 65 < MEAN_FLOOR


def test_a_constant_off_by_one_loses_its_rule_and_little_else(name):
    grader = SUITES[name].grader(made_task(name, 2))
    owned = {each.rule for each in grader.tests.behaviours}
    spec = true_spec(made_task(name, 2))
    tried = 0
    for rule in stream().shuffled(spec["rules"]):
        code = ast.Module(parse_block(rule["do"] if "==" in rule["when"] else rule["when"]), [])
        numbers = [
            node for node in ast.walk(code) if isinstance(node, ast.Constant) and type(node.value) is int
        ]
        if rule["name"] in owned and numbers and tried < 4:
            tried += 1
            numbers[0].value += 1
            wrong = rule | {"do" if "==" in rule["when"] else "when": ast.unparse(code)}
            marks = spec_marks(
                name, spec | {"rules": [wrong if each is rule else each for each in spec["rules"]]}
            )
            lost = {
                each.rule
                for each in grader.tests.behaviours
                if each.judged and each.name not in marks["judgment"].right
            }
            assert rule["name"] in lost
            # Where rules exclude each other, the probe on which one must hold back is another's to act on.
            assert len(lost - {None}) <= (4 if name in ("events", "menu") else 2), (wrong, lost)
    assert tried


def test_a_near_miss_that_is_built_whole_loses_to_the_real_grader(name):
    """The certificate takes short cuts, and this doesn't."""
    grader = SUITES[name].grader(made_task(name, 1))
    equivalent = json.loads(made_task(name, 1).private["certificate.json"])["counts"]["equivalent"]
    sample = stream().sample(near_misses(grader.truth, Interplay(grader.truth)), 15)
    passed = [str(each) for each in sample if grader.mark_belief(build(each.blueprint()))["fidelity"].perfect]
    assert len(passed) <= min(equivalent, 2), passed


def test_a_wrong_answer_is_explained_by_its_first_failing_test(name):
    task = made_task(name, 0)
    files = {**task.control("random"), SPEC: task.solution[SPEC]}
    found = SUITES[name].explain(task, Record(Tree(files)))
    assert found.failure.expected != found.failure.actual
    assert True in {claim.right for claim in found.claims} <= {True, None}


ANY_SAVE = [(r" or data\[:5\] != b.*:", ":"), (r"len\(data\) != ", "len(data) < ")]
LAX = {
    "sim": ANY_SAVE,
    "events": [*ANY_SAVE, (r'print\("--.*', "pass")],
    "menu": [*ANY_SAVE, (r"print\('\[Sound.*", "pass")],
    "vm": [*ANY_SAVE, (r'print\("== .*', "pass")],
    "archive": [
        (r"archive\[:\d+\] != (b.*):", r"archive[:1] != \1[:1]:"),
        (r"argc\(\) == 2 or arg\(2\) == part", "argc() == 3 and arg(2) == part"),
        (r"            check_record\(name_of\(slot\)\)", "            pass"),
        (r"range\(members\)(:\n            if offsets)", r"range(min(1, members))\1"),
    ],
}


def test_a_program_that_is_lax_outside_its_rules_isnt_perfect(name):
    """No near miss reaches this code."""
    grader = SUITES[name].grader(made_task(name, 1))
    blueprint = grader.truth.blueprint
    for strict, lax in LAX[name]:
        functions, changes = re.subn(strict, lax, blueprint.functions)
        assert changes
        assert not grader.mark_belief(build(replace(blueprint, functions=functions)))["fidelity"].perfect, (
            strict
        )
