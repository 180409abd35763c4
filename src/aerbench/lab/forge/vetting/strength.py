"""Mutation strength: which tests notice each of a sample of small faults in the source."""

import time
from collections.abc import Sequence

from aerbench.core.keys import Key
from aerbench.lab.forge.bench import QUICK, Bench
from aerbench.lab.forge.draft import Strength
from aerbench.suites.programs.cases import Test
from aerbench.suites.programs.edits import Edit, applied, edits_of
from aerbench.suites.programs.running import Runner

_SECONDS_A_MUTANT = 2.5
"""A slow build gets fewer mutants, and not more time."""
_LEAST_SECONDS = 30
_TRIES_A_MUTANT = 3


def strength_of(tests: Sequence[Test], bench: Bench) -> Strength:
    """One mutant a line, on lines drawn from all that the command can reach. One that no test runs has survived."""
    wanted, traces, killers = bench.choices.mutants, bench.traced(tests), dict[str, tuple[str, ...]]()
    deadline = time.monotonic() + max(_LEAST_SECONDS, wanted * _SECONDS_A_MUTANT)
    for edit in _sample(bench)[: wanted * _TRIES_A_MUTANT]:
        if len(killers) == wanted or time.monotonic() > deadline:
            break
        blocks = bench.blocks.lines[edit.path, edit.line]
        meeting = [test for test, traced in zip(tests, traces, strict=True) if traced.trace & blocks]
        if (found := _killers(edit, meeting, bench) if meeting else ()) is not None:
            killers[f"{edit.path}, line {edit.line}: {edit.summary}"] = found
    return Strength(tuple(test.digest for test in tests), killers)


def _sample(bench: Bench) -> list[Edit]:
    lines, stream = bench.blocks.lines, Key.from_secret("mutants").stream()
    edits = (
        edit for path in sorted({path for path, _ in lines}) for edit in edits_of(path, bench.source[path])
    )
    reachable = stream.shuffled(edit for edit in edits if (edit.path, edit.line) in lines)
    return stream.shuffled({(edit.path, edit.line): edit for edit in reachable}.values())


def _killers(edit: Edit, tests: Sequence[Test], bench: Bench) -> tuple[str, ...] | None:
    """None where the edit doesn't compile, or compiles to the same program."""
    with bench.workshop.changed(applied([edit], bench.source), bench.choices.build_seconds) as binary:
        if binary is None or binary == bench.traced_binary:
            return None
    with Runner.of_binary(binary, bench.stage) as runner:
        seen = runner.run(tests, QUICK, most_stops=1)
    return tuple(
        test.digest
        for test, one, other in zip(tests, seen, bench.expected(tests), strict=True)
        if one != other
    )
