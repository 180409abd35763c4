"""Tests that add nothing to an earlier one."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

from aerbench.lab.forge.bench import Bench
from aerbench.lab.forge.draft import Strength
from aerbench.lab.forge.vetting import Flagged
from aerbench.suites.programs.cases import Outcome, Test

EXACT = "duplicate: the same test"
_WITH_ONE_ANSWER = 3
_FEW_EFFECTS = 50
_IN_A_SMALL_PROGRAM = 4
"""Tests with one effect, where there are few effects. Such a program has few branches, and its work is in its data."""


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
    effects = [
        (each.trace, tuple(kills[test.digest])) for test, each in zip(tests, bench.traced(tests), strict=True)
    ]
    allowed, seen = _IN_A_SMALL_PROGRAM if len(set(effects)) < _FEW_EFFECTS else 1, Counter[Hashable]()
    for test, effect in zip(tests, effects, strict=True):
        seen[effect] += 1
        if seen[effect] > allowed:
            yield "duplicate: the same coverage, and the same mutants killed", test


def _shape(test: Test, outcome: Outcome) -> Hashable:
    """With what it expects, since to some programs order and spacing do matter."""
    output = outcome.output
    for name in test.files:
        output = output.replace(name.encode(), b"")
    args = (sorted("" if arg in test.files else arg for arg in command.args) for command in test.commands)
    return tuple(map(tuple, args)), tuple(sorted(b" ".join(each.split()) for each in test.inputs)), output
