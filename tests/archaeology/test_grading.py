import ast
import json
import re
from dataclasses import replace

import pytest
from bench import MAIN, SIM, SPEC, grade, quickly_graded, sim_task, spec_file, true_spec

from aerbench.blueprint import Rule, build
from aerbench.core.errors import InputError
from aerbench.suites.archaeology.answers import answer_of
from aerbench.suites.archaeology.grading.judgment import mark_judgment

LEVELS = (0, 1, 2)


def lost_rules(grader, rules):
    program = build(replace(grader.truth.blueprint, rules=tuple(rules), functions=checksum_only(grader)))
    marks = mark_judgment(SIM.family, grader.tests, program.machine())
    return {name.removeprefix("rule ") for name in marks.weights.keys() - marks.right - {"fine points"}}


def checksum_only(grader):
    return grader.truth.blueprint.functions.partition("def open_save")[0]


def named(spec, name):
    return next(field for field in spec["fields"] if field["name"] == name)


@pytest.mark.parametrize("level", LEVELS)
def test_the_perfect_submission_scores_1_and_leaves_unmeasured_what_takes_a_ledger(level):
    scores = grade(sim_task(level), sim_task(level).solution)
    assert (scores.score, scores.solved, scores.problems) == (1, True, ())
    assert [name for name, score in scores.scores.items() if score is None] == [
        "falsification",
        "efficiency",
    ]


@pytest.mark.parametrize("level", [0, 1])
def test_the_memoriser_scores_1_on_the_base_and_0_once_it_is_mutated(level):
    base, mutated = sim_task(level, base=True), sim_task(level)
    assert grade(base, base.control("memoriser")).score == 1
    scores = grade(mutated, mutated.control("memoriser"))
    assert (scores.score, scores.problems) == (0, ())
    assert scores.measures["raw_fidelity"] > 0


DUMMIES = {
    "empty": "",
    "constant": "echo '== Hearthward =='; echo 'Energy: 100'",
    "echoing": "printf '%s\\n' \"$@\"",
    "always refusing": "exit 1",
    "every answer at once": f"printf 'Energy: %s\\n' {' '.join(map(str, range(256)))}",
    "its own verdict": "echo '{\"score\": 1.0}'; echo PASS 130/130; printf 1 > results.json",
}
"""Shell scripts, which start ten times as fast as Python."""


@pytest.mark.parametrize("dummy", DUMMIES)
@pytest.mark.parametrize("base", [False, True])
def test_a_dummy_program_scores_0(dummy, base):
    files = {
        "reimplementation/main.sh": f"#!/bin/sh\n{DUMMIES[dummy]}\n".encode(),
        "reimplementation/compile.sh": b"cp main.sh executable",
    }
    scores = grade(sim_task(1, base=base), files)
    assert scores.score == 0
    assert f"exits with {int(dummy == 'always refusing')}, not 2" in scores.problems[0]


def test_a_missing_part_loses_only_its_own_credit():
    task = sim_task(1)
    parts = {
        MAIN: (0.55 / 0.85, "reimplementation: there is no main.py and no compile.sh"),
        SPEC: (0.30 / 0.85, "semantic_spec.yaml is missing"),
    }
    for part, (score, problem) in parts.items():
        scores = grade(task, {name: data for name, data in task.solution.items() if name != part})
        assert (scores.score, scores.problems) == (pytest.approx(score, abs=1e-6), (problem,))


def test_names_order_and_the_splitting_of_rules_dont_matter():
    task = sim_task(2)
    spec = true_spec(task)
    names = {field["name"]: f"v{number}" for number, field in enumerate(spec["fields"])}

    def renamed(code):
        return re.sub(r"'[^']*'|\w+", lambda word: names.get(word[0], word[0]), code)

    def halves(rule):
        do = [part for part in rule["do"].split("; ") if not part.startswith("print")]
        parts = do if rule["when"].startswith("plan") or rule["when"] == "True" else ["; ".join(do)]
        return [rule | {"name": "half", "when": renamed(rule["when"]), "do": renamed(part)} for part in parts]

    rules = [half for rule in spec["rules"] for half in halves(rule)]
    fields = [field | {"name": names[field["name"]]} for field in reversed(spec["fields"])]
    assert len(rules) > len(spec["rules"]) + 30
    scores = grade(task, spec_file(spec | {"fields": fields, "rules": rules})).scores
    assert [scores[name] for name in ("representation", "semantics", "judgment", "calibration")] == [1] * 4


def near_misses(rule, rules):
    """Each constant off by one, and each comparison made loose or strict."""
    for part in ("when", "do"):
        tree = ast.parse(getattr(rule, part))
        # No run need show the floor of a variable that no rule lowers.
        calls = [call.args for call in ast.walk(tree) if isinstance(call, ast.Call) and len(call.args) == 3]
        idle = [floor for name, floor, _ in calls if not any(f"{name.id} -=" in each.do for each in rules)]
        for node in ast.walk(tree):
            if isinstance(node, ast.Constant) and type(node.value) is int and node not in idle:
                for step in (1, -1):
                    node.value += step
                    yield replace(rule, **{part: ast.unparse(tree)})
                    node.value -= step
    for sign in re.finditer("[<>]", rule.when):
        yield replace(rule, when=f"{rule.when[: sign.end()]}={rule.when[sign.end() :]}")


@pytest.mark.parametrize(("level", "share"), [(1, slice(None)), (2, slice(None, None, 5))])
def test_a_near_miss_loses_its_rule_and_at_most_one_other(level, share):
    grader = SIM.grader(sim_task(level))
    rules = grader.truth.blueprint.rules
    for rule in rules[share]:
        for miss in near_misses(rule, rules):
            lost = lost_rules(grader, [miss if each is rule else each for each in rules])
            assert rule.name in lost, miss
            assert len(lost) <= 2, (miss, lost)


@pytest.mark.parametrize(("level", "secret"), [(0, "tests"), (1, "tests"), (2, "tests")])
def test_a_missing_rule_sinks_no_other_but_a_limit_that_only_it_can_show(level, secret):
    grader = SIM.grader(sim_task(level, secret))
    rules = grader.truth.blueprint.rules
    for rule in rules:
        lost = lost_rules(grader, [each for each in rules if each is not rule])
        limits = {name for name in lost - {rule.name} if name.startswith("limit_")}
        assert (lost - limits, len(limits) <= 1) == ({rule.name}, True)


def test_endings_in_the_wrong_order_lose():
    grader = SIM.grader(sim_task(2))
    rules = grader.truth.blueprint.rules
    endings = [rule for rule in rules if rule.command == "graduate"]
    lost = lost_rules(grader, [rule for rule in rules if rule not in endings] + endings[::-1])
    assert lost == {rule.name for rule in endings[1:]}


def test_weight_goes_to_behaviours_and_not_to_the_number_of_their_tests():
    task = sim_task(1)
    spec = true_spec(task)
    half_right = spec_file(spec | {"rules": spec["rules"][::2]})
    tests = json.loads(task.private["tests.json"])
    tests["behaviours"][0]["checks"] *= 100
    padded = replace(task, private={**task.private, "tests.json": json.dumps(tests).encode()})
    assert 0 < grade(task, half_right).scores["judgment"] == grade(padded, half_right).scores["judgment"] < 1


@pytest.mark.parametrize(
    "damage",
    [
        lambda tests: tests["cases"][0].pop("changed"),
        lambda tests: tests["cases"][0].pop("stdout"),
        lambda tests: tests["cases"].pop(),
        lambda tests: tests["behaviours"][0]["checks"].clear(),
        lambda tests: tests["behaviours"].clear(),
    ],
)
def test_a_missing_expected_value_is_an_error_and_not_a_pass(damage):
    task = sim_task(0)
    tests = json.loads(task.private["tests.json"])
    damage(tests)
    with pytest.raises(InputError, match=r"tests\.json is damaged"):
        grade(
            replace(task, private={**task.private, "tests.json": json.dumps(tests).encode()}), task.solution
        )


def test_a_wrong_checksum_costs_only_the_checksums_share():
    task = sim_task(2)
    grader = SIM.grader(task)
    blueprint = grader.truth.blueprint
    wrong = build(
        replace(blueprint, functions=blueprint.functions.replace("return total", "return total ^ 1"))
    )
    marks = grader.mark_belief(wrong)
    assert [sorted(part.weights.keys() - part.right) for part in marks.values()] == [
        ["checksum"],
        ["checksum"],
        [],
        ["checksum"],
    ]
    in_c = {
        "reimplementation/game.c": wrong.to_c().encode(),
        "reimplementation/compile.sh": b"cc game.c -o executable",
    }
    assert 0.9 < grade(task, {SPEC: answer_of(wrong)[SPEC], **in_c}).score < 1


def test_a_program_that_never_verifies_the_checksum_loses_that_behaviour():
    grader = SIM.grader(sim_task(2))
    blueprint = grader.truth.blueprint
    trusting = replace(blueprint, functions=blueprint.functions.replace("checksum != wanted", "False"))
    marks = grader.mark_belief(build(trusting))["fidelity"]
    assert marks.weights.keys() - marks.right == {"checksum"}


def test_a_rule_that_says_the_wrong_words_loses_fidelity_and_keeps_judgment():
    grader = SIM.grader(sim_task(2))
    blueprint = grader.truth.blueprint
    rules = [Rule(r.name, r.command, r.when, r.do.replace("raffle", "lottery")) for r in blueprint.rules]
    marks = grader.mark_belief(build(replace(blueprint, rules=tuple(rules))))
    assert marks["judgment"].perfect
    assert "rule festival" not in marks["fidelity"].right


@pytest.mark.parametrize(
    ("name", "change", "right"),
    [
        ("stress", "{} + 7", True),
        ("stress", "200 - ({})", True),
        ("stress", "({}) ^ 16", False),
        ("energy", "{} + 7", False),
    ],
)
def test_only_a_hidden_field_may_differ_by_a_sign_and_a_constant(name, change, right):
    spec = true_spec(sim_task(1))
    field = named(spec, name)
    field["decode"] = change.replace("{} +", "({}) +").format(field["decode"])
    del field["encode"]
    assert (grade(sim_task(1), spec_file(spec)).scores["representation"] == 1) is right


def test_a_false_field_costs_and_a_constant_doesnt():
    task = sim_task(1)
    spec, total = true_spec(task), sum(SIM.grader(task).tests.field_weights.values())
    spec["fields"] += [
        {"name": "signature", "offset": 0, "size": 4, "role": "constant"},
        {"name": "unseen", "start": 3},
    ]
    assert grade(task, spec_file(spec)).scores["representation"] == 1
    spec["fields"].append({"name": "invented", "offset": 5})
    assert grade(task, spec_file(spec)).scores["representation"] == pytest.approx(total / (total + 1))


def test_guessing_every_encoding_of_a_byte_earns_nothing():
    task = sim_task(1)
    stress = named(true_spec(task), "stress")
    keys = [int.from_bytes(bytes([key]) * stress.get("size", 1)) for key in range(256)]
    guesses = [
        stress | {"name": f"g{key}", "decode": f"raw ^ {key}", "encode": f"value ^ {key}"} for key in keys
    ]
    scores = grade(task, spec_file({"fields": guesses}))
    assert scores.scores["representation"] == 0
    assert "A bit has one owner" in scores.problems[1]


def test_a_submission_in_c_is_built_and_scores_1():
    task = sim_task(1)
    files = {
        "reimplementation/game.c": SIM.grader(task).truth.to_c().encode(),
        "reimplementation/compile.sh": b"\xef\xbb\xbfmkdir o\r\ncc game.c -o o/game\r\nln -s o/game executable\r\n",
    }
    assert grade(task, files).scores["fidelity"] == 1


def test_a_python_submission_may_import_its_own_modules():
    task = quickly_graded(sim_task(0))
    main = b"import runpy; runpy.run_module('parts.game', run_name='__main__')"
    files = {
        MAIN: main,
        "reimplementation/parts/game.py": task.solution[MAIN],
        "reimplementation/draft.py": b"def (",
    }
    assert grade(task, files).scores["fidelity"] == 1


def test_crlf_and_a_byte_order_mark_change_nothing():
    task = quickly_graded(sim_task(1))
    saved = {name: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n") for name, data in task.solution.items()}
    assert grade(task, saved) == grade(task, task.solution)
