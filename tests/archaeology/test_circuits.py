"""Levels 3 to 5."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from bench import made_task, spec_file, true_spec

from aerbench.blueprint import build
from aerbench.core.keys import Key
from aerbench.core.task import Settings
from aerbench.suites import SUITES
from aerbench.suites.archaeology.circuit.behaviours import SHARES
from aerbench.suites.archaeology.circuit.drawing import _Draft, draw_circuitry
from aerbench.suites.archaeology.circuit.grammar import Grammar
from aerbench.suites.archaeology.circuit.model import Site
from aerbench.suites.archaeology.circuit.plays import PLAYS, plays_of
from aerbench.suites.archaeology.circuit.sizes import SIZES
from aerbench.suites.archaeology.circuit.sweep import Sweep
from aerbench.suites.archaeology.examiner import Examiner
from aerbench.suites.archaeology.grading.judgment import mark_judgment
from aerbench.suites.archaeology.spec import read_spec

SITE = Site("use", "act", tuple("abcdefgh"), ("One", "Two", "Three", "Four", "Five", "Six"))
TOP = "sim", 5


@cache
def circuit(level, secret=0):
    return draw_circuitry(SITE, Settings(level), Key.from_secret("circuits").stream(secret)).circuits[0]


def lost_by(spec):
    grader = SUITES["sim"].grader(made_task(*TOP))
    machine = read_spec(spec_file(spec), grader.family.commands).program.machine(forgiving=True)
    marks = mark_judgment(grader.family, grader.tests, machine)
    return {name.removeprefix("rule ") for name in marks.weights.keys() - marks.right}, marks.score()


def without(names):
    spec = true_spec(made_task(*TOP))
    return spec | {"rules": [rule for rule in spec["rules"] if rule["name"] not in names]}


def circuit_rules():
    return {rule.name for rule in SUITES["sim"].world(made_task(*TOP)).circuitry.rules}


@pytest.mark.parametrize(("name", "level"), [("vm", 3), ("archive", 4), ("events", 3), ("menu", 4), TOP])
def test_each_family_hosts_a_circuit_that_carries_its_share_of_the_weight(name, level):
    task = made_task(name, level)
    world, tests = SUITES[name].world(task), SUITES[name].grader(task).tests
    own = {rule.name for rule in world.own_rules}
    weight = sum(each.weight for each in tests.behaviours if each.rule and each.rule not in own)
    assert weight / sum(each.weight for each in tests.behaviours) == pytest.approx(SHARES[level], abs=0.08)
    assert task.card.budget.actions > PLAYS
    assert not any(
        rule.when in task.public["TASK.md"].decode() for rule in world.circuitry.rules if " " in rule.when
    )


def test_two_secrets_differ_in_structure_and_not_only_in_constants():
    def shapes(secret):
        return {re.sub(r"(?<!_)\b\d+", "N", f"{rule.when}: {rule.do}") for rule in circuit(3, secret).rules}

    assert len(shapes(0) & shapes(1)) < len(shapes(0)) / 2


def test_state_is_sealed_from_level_4_and_drives_sealed_state_at_level_5():
    def sealed_drivers(level):
        found = circuit(level)
        sealed = {
            field.name for field in found.fields if field.name.startswith("counter")
        } - found.ends.keys()
        pushes = [rule for rule in found.rules if rule.do.startswith("shift")]
        return len(sealed), sum(not sealed.isdisjoint(rule.when.split()) for rule in pushes)

    top = SUITES["sim"].world(made_task(*TOP)).circuitry
    assert [sealed_drivers(3), sealed_drivers(4)] == [(0, 0), (4, 0)]
    assert sum("counter" in rule.when and rule.do.startswith("shift") for rule in top.rules) >= 16


def test_the_brief_says_truly_where_thresholds_lie_and_what_the_tangle_reads():
    brief, size = SUITES["sim"].family.contract(Settings(5)), SIZES[5]
    assert "A threshold runs from 2 to one less than that counter's top." in brief
    assert "push a tangled counter read no untangled one, and no counter pushes an untangled one" in brief
    for secret in range(20):
        grammar = Grammar(SITE, size, "", Key.from_secret("brief").stream(secret))
        for rule in map(grammar.rule, grammar.slots()):
            tests = re.findall(r"(counter_\d+) \S+ (\d+)", rule.when)
            assert all(2 <= int(edge) < grammar._ceilings[name] for name, edge in tests)
            if tests and rule.do.startswith("shift"):
                pushed = rule.do.split()[0].replace("shift", "counter")
                assert {pushed, *dict(tests)} <= set(grammar._tangled)


def test_the_arrays_agree_with_the_interpreter_on_which_plays_a_rule_changes():
    task = made_task(*TOP)
    family, examiner = SUITES["sim"].family, Examiner(SUITES["sim"].world(task), task.card.settings)
    (found,) = examiner.world.circuitry.circuits
    plays, first = plays_of(found)[:6], len(examiner.world.own_rules)
    sweep = Sweep(found, plays)
    *_, apart = sweep.differences(found.rules, sweep.near_misses(found.rules)[: len(found.rules)], slice(6))
    runs = [family.played(examiner, play) for play in plays]
    seen = [
        [examiner.observe(r) != examiner.observe(r, [first + i]) for r in runs]
        for i in range(len(found.rules))
    ]
    assert np.array_equal(apart.any(axis=0), seen)
    assert 0.2 < np.mean(seen) < 0.95


def test_a_detail_that_blind_play_cant_see_is_refused():
    draft = _Draft(SITE, SIZES[3], "", Key.from_secret("planted").stream())
    rules = draft._rules
    slot = next(slot for slot in rules if slot.name == "read_1")
    assert slot not in draft._unfindable({**rules, slot: replace(rules[slot], when="counter_1 >= 2")})
    assert slot in draft._unfindable(
        {**rules, slot: replace(rules[slot], when="counter_1 >= 2 and counter_2 < 30")}
    )


def test_the_family_and_its_circuit_are_judged_apart():
    everything = {rule["name"] for rule in without(())["rules"]}
    lost, score = lost_by(without(circuit_rules()))
    assert lost == circuit_rules()
    assert score < 0.2
    assert lost_by(without(everything - circuit_rules()))[0].isdisjoint(circuit_rules())


def test_a_missing_rule_costs_itself_and_on_average_a_small_part_of_the_circuit():
    names = sorted(name for name in circuit_rules() if name.startswith(("couple", "read")))[::3]
    losses = {name: lost_by(without({name}))[0] for name in names}
    assert all(name in lost for name, lost in losses.items())
    assert sum(map(len, losses.values())) / len(losses) < len(circuit_rules()) / 4


def test_sealed_state_is_judged_on_what_it_does_and_not_on_its_values():
    """One counter is kept upside down and moved by 100."""
    spec = without(())
    field = next(each for each in spec["fields"] if each["name"] == "counter_4")
    field.update(name="mirror", start=100 - field["start"])
    for rule in spec["rules"]:
        do = re.sub(r"^counter_4 = (clamp.*?\));", r"mirror = 100 - \1;", rule["do"])
        rule.update(
            when=rule["when"].replace("counter_4", "(100 - mirror)"),
            do=do.replace("counter_4", "(100 - mirror)"),
        )
    assert lost_by(spec) == (set(), 1)


def test_a_wrong_first_value_of_sealed_state_is_noticed():
    for name in ("counter_2", "counter_8", "timer"):
        spec = without(())
        next(each for each in spec["fields"] if each["name"] == name)["start"] += 1
        assert lost_by(spec)[0]


def test_scale_adds_circuits_that_share_no_variable():
    world = SUITES["menu"].family.mutated(Settings(3, scale=2), Key.from_secret("scale").stream())
    program, first = build(world.blueprint), len(world.own_rules)
    half = (len(world.blueprint.rules) - first) // 2
    one, other = (set(program.variables_of(tuple(range(at, at + half)))) for at in (first, first + half))
    assert one & other == {"key"}


def test_the_memoriser_is_perfect_on_the_base_of_the_top_level():
    """Here a sealed counter starts at a method's number, so a near miss that reads it always fires."""
    grader = SUITES["archive"].grader(task := made_task("archive", 5, base=True))
    assert task.control("memoriser") == task.solution
    assert grader.mark_belief(grader.truth)["fidelity"].perfect
