"""What must hold of a task before anybody is given it."""

from collections.abc import Iterator, Sequence
from contextlib import closing

from aerbench.blueprint import Program
from aerbench.suites.archaeology.grading.grader import Grader
from aerbench.suites.archaeology.grading.judgment import play
from aerbench.suites.archaeology.hidden import behaviour_name, same_bits
from aerbench.suites.archaeology.target import Target

FLOOR = 0.15
"""The most that an answer made without experiments may score on any one task."""


def flaws(grader: Grader, binary: bytes, guess: Program) -> Iterator[str]:
    if (score := grader.score_of(guess)) > FLOOR:
        yield f"a guess scores {score:.2f}"
    yield from (f"no hidden test notices the loss of {name}" for name in _unnoticed(grader))
    yield from (
        f"the target and the interpreter disagree on `{' '.join(args)}`" for args in _disputed(grader, binary)
    )


def _unnoticed(grader: Grader) -> Iterator[str]:
    tests, machine = grader.tests, grader.truth.machine()
    checks = {behaviour.name: behaviour.checks for behaviour in tests.behaviours}
    for index, rule in enumerate(grader.truth.blueprint.rules):
        for check in checks.get(behaviour_name(rule), ()):
            case = tests.cases[check.case]
            if case.before is not None and (found := grader.family.steps(case.args)):
                lacking = play(machine, case.before, found[1], without={index})
                if not same_bits(lacking, case.after, check.mask):
                    break
        else:
            yield behaviour_name(rule)


def _disputed(grader: Grader, binary: bytes) -> Iterator[Sequence[str]]:
    with closing(Target(binary)) as target:
        for case in grader.tests.cases:
            seen = target.run(case.invocation)
            if (seen.status, seen.stdout, case.file_after(seen)) != (
                case.status,
                case.stdout.encode(),
                case.after,
            ):
                yield case.args
