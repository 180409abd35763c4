"""Tests that add nothing to an earlier one."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

from aerbench.lab.forge.bench import Bench
from aerbench.lab.forge.draft import Strength
from aerbench.lab.forge.vetting import Flagged
from aerbench.suites.programs.cases import Outcome, Test

EXACT = "duplicate: the same test"
_WITH_ONE_ANSWER = 3


def alike_in_form(tests: Sequence[Test], bench: Bench) -> Flagged:
    shapes, answers = set[Hashable](), Counter[bytes]()
    for test, outcome in zip(tests, bench.expected(tests), strict=True):
        assert outcome
        if (shape := _shape(test, outcome)) in shapes:
            yield "duplicate: the same but for names, spacing or order", test
        elif answers[outcome.output] >= _WITH_ONE_ANSWER:
            yield "duplicate: several others expect the same", test
        else:
            shapes.add(shape)
            answers[outcome.output] += 1


def alike_in_effect(tests: Sequence[Test], bench: Bench, strength: Strength) -> Flagged:
    kills = defaultdict(list)
    for mutant, digests in strength.killers.items():
        for digest in digests:
            kills[digest].append(mutant)
    seen = set()
    for test, traced in zip(tests, bench.traced(tests), strict=True):
        if (effect := (traced.trace, tuple(kills[test.digest]))) in seen:
            yield "duplicate: the same coverage, and the same mutants killed", test
        seen.add(effect)


def _shape(test: Test, outcome: Outcome) -> Hashable:
    """With what it expects, since to some programs order and spacing do matter."""
    output = outcome.output
    for name in test.files:
        output = output.replace(name.encode(), b"")
    args = (sorted("" if arg in test.files else arg for arg in command.args) for command in test.commands)
    return tuple(map(tuple, args)), tuple(sorted(b" ".join(each.split()) for each in test.inputs)), output
