"""What must hold of a task before anybody is given it."""

from collections.abc import Iterator, Sequence
from contextlib import closing

from aerbench.blueprint import Program
from aerbench.suites.archaeology.grading.grader import Grader
from aerbench.suites.archaeology.hidden import Case
from aerbench.suites.archaeology.target import Target

FLOOR = 0.15
"""The most that an answer made without experiments may score on any one task."""


def flaws(grader: Grader, binary: bytes, guess: Program) -> Iterator[str]:
    if (score := grader.score_of(guess)) > FLOOR:
        yield f"a guess scores {score:.2f}"
    yield from (
        f"the target and the interpreter disagree on `{' '.join(args)}`" for args in _disputed(grader, binary)
    )


def _disputed(grader: Grader, binary: bytes) -> Iterator[Sequence[str]]:
    with closing(Target(binary)) as target:
        for case in grader.tests.cases:
            seen = target.run(case.invocation)
            if Case.of(case.invocation, seen) != case:
                yield case.args
