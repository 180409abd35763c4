"""Tests that a model writes. It is shown which lines no test has run."""

from collections.abc import Sequence
from itertools import groupby

from aerbench.lab.forge.desk import TESTS, lines_of, read_tests
from aerbench.lab.forge.roles.consulting import consult
from aerbench.lab.forge.work import Work
from aerbench.suites.programs.cases import Test
from aerbench.suites.programs.halves import DOCS

_EXAMPLES = 30


def written_by_model(work: Work, tests: Sequence[Test]) -> tuple[Test, ...]:
    bench, seen = work.bench, 0
    for each in bench.traced(tests):
        seen |= each.trace
    missed = sorted(line for line, blocks in bench.blocks.lines.items() if not blocks & seen)
    listing = (
        f"{path}: {' '.join(str(n) for _, n in lines)}\n"
        for path, lines in groupby(missed, lambda line: line[0])
    )
    desk = {
        "unreached.txt": "".join(listing).encode(),
        "examples.jsonl": lines_of(tests[:: 1 + len(tests) // _EXAMPLES]),
        **{f"{DOCS}/{path}": data for path, data in bench.docs.items()},
    }
    left = consult(work, "author", desk, variables=bench.program.variables)
    written, problems = read_tests(left.get(TESTS, b""), bench.program, "model")
    work.terms.tell(
        f"it wrote {len(written):,} tests" + f", and {len(problems):,} lines that are none" * bool(problems)
    )
    return tuple(written)
