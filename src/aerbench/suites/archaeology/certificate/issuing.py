"""Puts the checks together, for a task that is being drawn and for one that is stored."""

from collections.abc import Iterator, Mapping
from contextlib import closing

from aerbench.core.certificate import FLOOR, Certificate
from aerbench.core.errors import BenchError
from aerbench.core.keys import Key
from aerbench.core.task import Card
from aerbench.suites.archaeology.certificate.findability import unfindable
from aerbench.suites.archaeology.certificate.mutants import Tally
from aerbench.suites.archaeology.examiner import Examiner
from aerbench.suites.archaeology.grading.grader import Grader
from aerbench.suites.archaeology.hidden import KINDS, Case
from aerbench.suites.archaeology.target import Target

SOLUTION = "solution"
_SHOWN = 3
_PUBLIC_KEY = Key.from_secret("certificate")
"""Ordinary play is drawn alike for every task, so that a stored task is certified as it was when it was made."""


def issue(
    card: Card, grader: Grader, examiner: Examiner, binary: bytes, tally: Tally, scores: Mapping[str, float]
) -> Certificate:
    """`scores` are those of the solution and of each control. The near misses in `tally.aimed` pass the tests."""
    tests = grader.tests
    kinds = {check.kind for behaviour in tests.behaviours for check in behaviour.checks}
    controls = {name: score for name, score in scores.items() if name != SOLUTION}
    by_kind = [
        disputes(examiner, tests.cases, binary),
        unfair_scores(scores),
        (
            f"the tests are weak: {name} passes them, though `{_line(case)}` tells it apart"
            for name, case in tally.aimed
        ),
        (f"undecided: {name} passes the tests, and isn't proved equivalent" for name in tally.undecided),
        (f"no hidden test is of the kind {kind}" for kind in KINDS if kind not in kinds),
        unfindable(grader.family, examiner, _PUBLIC_KEY.stream(), card.budget.actions),
    ]
    survived, equivalent, undecided = len(tally.aimed), len(tally.equivalent), len(tally.undecided)
    counts = {
        "mutants": tally.killed + survived + undecided,
        "killed": tally.killed,
        "survived": survived,
        "undecided": undecided,
        "equivalent": equivalent,
        "rules": len(examiner.world.blueprint.rules),
        "behaviours": len(tests.behaviours),
        "tests": len(tests.cases),
    }
    return Certificate(counts, controls, tuple(flaw for flaws in by_kind for flaw in _few(list(flaws))))


def unfair_scores(scores: Mapping[str, float]) -> Iterator[str]:
    for name, score in scores.items():
        if name == SOLUTION and score < 1:
            yield f"the perfect submission scores {score:.3f}"
        elif name != SOLUTION and score > FLOOR:
            yield f"the control `{name}` scores {score:.2f}, over {FLOOR}"


def _few(flaws: list[str]) -> list[str]:
    return (
        flaws
        if len(flaws) <= _SHOWN
        else [*flaws[: _SHOWN - 1], f"{flaws[_SHOWN - 1]}; and {len(flaws) - _SHOWN:,} more like it"]
    )


def _line(case: Case) -> str:
    return " ".join(["./target", *case.args])


def disputes(examiner: Examiner, cases: tuple[Case, ...], binary: bytes) -> Iterator[str]:
    with closing(Target(binary)) as target:
        for number, case in enumerate(cases):
            interpreted = examiner.observe(case.invocation)
            try:
                native = target.run(case.invocation)
            except BenchError as error:
                yield str(error).rstrip(".")
                return
            if Case.of(case.invocation, native) != interpreted:
                yield f"the target and the interpreter disagree on test {number}, `{_line(case)}`"
            elif case != interpreted:
                yield f"test {number}, `{_line(case)}`, expects what the target doesn't do"
