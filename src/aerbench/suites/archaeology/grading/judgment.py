"""Judgment: which true rules a specification reproduces, on both sides of their boundaries."""

from collections.abc import Collection, Sequence

from aerbench.blueprint import Machine
from aerbench.suites.archaeology.family import Family
from aerbench.suites.archaeology.grading.credit import Marks, marks_of
from aerbench.suites.archaeology.hidden import HiddenTests, Step, same_bits


def play(machine: Machine, file: bytes, steps: Sequence[Step], without: Collection[int] = ()) -> bytes:
    """The file that a specification predicts."""
    machine.reset()
    machine.load(file)
    for step in steps:
        machine.apply(step.command, step.inputs, without=without)
    return machine.store(file)


def mark_judgment(family: Family, tests: HiddenTests, machine: Machine) -> Marks:
    rules = [behaviour for behaviour in tests.behaviours if behaviour.is_rule]
    predicted = {}
    for number in sorted({check.case for rule in rules for check in rule.checks}):
        case = tests.cases[number]
        if case.before is not None and (found := family.steps(case.args)):
            predicted[number] = play(machine, case.before, found[1])
    probes = {
        rule.name: [same_bits(predicted[c.case], tests.cases[c.case].after, c.mask) for c in rule.checks]
        for rule in rules
    }
    return marks_of({rule.name: rule.weight for rule in rules}, probes)
