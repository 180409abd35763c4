"""Judgment: which true rules a specification reproduces, on both sides of their boundaries."""

from collections.abc import Sequence

from aerbench.blueprint import Machine, Step
from aerbench.core.files import Files
from aerbench.suites.archaeology.family import Family
from aerbench.suites.archaeology.grading.credit import Marks, marks_of
from aerbench.suites.archaeology.hidden import Case, Check, HiddenTests, same_bits


def play(machine: Machine, file: bytes, steps: Sequence[Step]) -> bytes:
    """The file after these steps, in a run of its own."""
    machine.reset()
    machine.load(file)
    for step in steps:
        machine.apply(step.command, step.inputs)
    return machine.store(file)


def files_agree(check: Check, case: Case, written: Files) -> bool:
    return all(
        same_bits(case.after(name, written), case.after(name), mask) for name, mask in check.bits.items()
    )


def mark_judgment(family: Family, tests: HiddenTests, machine: Machine) -> Marks:
    judged = {
        behaviour.name: [check for check in behaviour.checks if check.bits and check.then is None]
        for behaviour in tests.behaviours
        if behaviour.judged
    }
    numbers = sorted({check.case for checks in judged.values() for check in checks})
    predicted = {
        n: family.predict(machine, tests.cases[n].invocation) for n in numbers if not tests.cases[n].status
    }
    probes = {
        name: [
            files_agree(check, tests.cases[check.case], files)
            for check in checks
            if (files := predicted.get(check.case)) is not None
        ]
        for name, checks in judged.items()
    }
    weights = {
        behaviour.name: behaviour.weight for behaviour in tests.behaviours if probes.get(behaviour.name)
    }
    return marks_of(weights, {name: probes[name] for name in weights})
