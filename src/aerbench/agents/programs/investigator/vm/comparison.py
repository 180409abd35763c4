"""Sets the manual beside the findings, and picks the experiments that contradict it."""

from collections.abc import Iterator, Mapping, Sequence

from ..record import Hypothesis, changing, manuals, rows
from .bench import Bench
from .trials import Trial

_FIRST_OFFSET = 7


def compared(manual: str, bench: Bench, idle: Mapping[int, Sequence[Trial]]) -> Iterator[Hypothesis]:
    """`idle` are the trials of the opcodes that do nothing."""
    ours, offset = {variable.name: variable for variable in bench.variables}, _FIRST_OFFSET
    for name, _, bits, items, _ in rows(manual, "variable"):
        found = ours.get(name)
        moved = found and found.offset != offset
        yield manuals(name, changing(bench.target, found.read) if found and moved else ())
        offset += int(items) * (1 + (int(bits) > 8))
    for name, when, _ in rows(manual, "opcode"):
        op = int(when.split()[2])
        yield manuals(
            name, (trial.run.number for trial in idle.get(op, ()) if _holds(when, op, trial, bench))
        )


def _holds(when: str, op: int, trial: Trial, bench: Bench) -> bool:
    try:
        return bool(eval(when, {}, {**trial.fetched(bench), **trial.operands, "op": op}))
    except NameError:
        return False
