"""Tests whose result depends on chance, the clock, the user, the place or the compiler."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from aerbench.core.sandbox import WORKSPACE
from aerbench.lab.forge.bench import QUICK, Bench
from aerbench.lab.forge.coverage import native_text
from aerbench.lab.forge.vetting import Flagged
from aerbench.sandbox.compiler import compile_c
from aerbench.suites.programs.cases import Outcome, Test
from aerbench.suites.programs.running import EXECUTABLE, Runner

_PAIRS = 3
_SHIM = "elsewhere.so"
_CLOCK = {"LD_PRELOAD": f"{WORKSPACE}/{_SHIM}", "TZ": "FAR-13:45", "USER": "other", "LOGNAME": "other"}
_ELSEWHERE = {
    "it depends on the clock, the time zone or the user": replace(QUICK, environment=_CLOCK),
    "it depends on the locale or the folder": replace(
        QUICK, environment={"LC_ALL": "C"}, folder="some other place"
    ),
}


@cache
def _shim() -> bytes:
    return compile_c(native_text("elsewhere.c"), flags=("-shared", "-fPIC"))


def unsteady(tests: Sequence[Test], bench: Bench) -> Flagged:
    """Each test gets the first cause that fits."""
    tests = [test for test in tests if test.digest not in bench.steady]
    expected, causes = bench.expected(tests), dict[int, str]()

    def compare(cause: str, seen: Sequence[Outcome | None], to: Sequence[Outcome | None] = expected) -> None:
        for number, (one, other) in enumerate(zip(seen, to, strict=True)):
            if one != other:
                causes.setdefault(number, cause)

    with Runner({EXECUTABLE: bench.build.gold, _SHIM: _shim()}, bench.stage) as runner:
        # Two runs of a test that follow at once see much the same clock, so only chance tells them apart.
        twice = [test for test in tests for _ in range(2)]
        rounds = [runner.run(twice, QUICK) for _ in range(_PAIRS)]
        for number in range(len(tests)):
            if sum(each[2 * number] != each[2 * number + 1] for each in rounds) > 1:
                causes[number] = "it is flaky"
        for cause, setting in _ELSEWHERE.items():
            compare(cause, runner.run(tests, setting))
        for each in rounds:
            compare("it is flaky", each[::2])
            compare("it is flaky", each[1::2])
    compare("it depends on how the program was compiled", [each.outcome for each in bench.traced(tests)])
    bench.steady.update(test.digest for number, test in enumerate(tests) if number not in causes)
    return ((cause, tests[number]) for number, cause in sorted(causes.items()))
