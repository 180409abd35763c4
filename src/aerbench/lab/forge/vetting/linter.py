"""Weak tests: those that a program could pass without doing its work."""

import re
from collections.abc import Sequence
from dataclasses import replace

from aerbench.lab.forge.bench import Bench
from aerbench.lab.forge.vetting import Flagged
from aerbench.suites.programs.cases import Command, Outcome, Test
from aerbench.suites.programs.halves import PREFIX

_MOST_OUTPUT_BYTES = 64 * 2**10
_OUTSIDE = re.compile(
    r"(^|[=@:%,<]|^-\w)/(workspace|tmp|proc|etc|usr|sys|home|root|var|aer|bin|lib|dev/u?random)\b|\.\./"
)
_ASKS_FOR_HELP = ("--help", "--version")


def plain_fault(test: Test, outcome: Outcome | None, bench: Bench) -> str | None:
    """One that shows without another run."""
    if outcome is None or outcome.has_crashed or len(outcome.output) > _MOST_OUTPUT_BYTES:
        return "it crashes, stalls or floods the gold"
    if not outcome.output:
        return "weak: it checks the exit status alone"
    if outcome.is_slight:
        return "weak: it expects next to nothing"
    helps = (bench.helps[flag] for flag in bench.helps if flag in _ASKS_FOR_HELP and flag in test.args)
    if any(outcome.replies[-1] == each.replies[0] for each in helps):
        return "weak: --help or --version cuts it short"
    words = [*test.args, *(value for command in test.commands for value in command.env.values())]
    if any(_OUTSIDE.search(word.replace(PREFIX, "")) for word in words):
        return "weak: it names a file that only the grader has"
    if b"No such file or directory" in outcome.output:
        return "weak: a fixture is missing"
    return None


def weak(tests: Sequence[Test], bench: Bench) -> Flagged:
    expected, hollow = bench.expected(tests), bench.expected(list(map(_without_subject, tests)))
    for test, outcome, without in zip(tests, expected, hollow, strict=True):
        if fault := plain_fault(test, outcome, bench):
            yield fault, test
        elif test.size and outcome == without:
            yield "weak: what it expects doesn't depend on its subject", test


def pared(tests: Sequence[Test], bench: Bench) -> list[Test]:
    """Without input that the program never looks at."""
    hollow = list(map(_without_inputs, tests))
    same = (one == other for one, other in zip(bench.expected(tests), bench.expected(hollow), strict=True))
    return [bare if is_same else test for test, bare, is_same in zip(tests, hollow, same, strict=True)]


def _without_inputs(test: Test) -> Test:
    return Test(tuple(replace(command, stdin=b"") for command in test.commands), {}, test.origin)


def _without_subject(test: Test) -> Test:
    """Its subject is its input or, where it has none, its arguments."""
    return _without_inputs(test) if test.inputs else Test((Command(),))
