"""A failed hidden test, written out so that the expected and the actual result can be compared line by line."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from aerbench.blueprint import Program
from aerbench.core.environment import Observation
from aerbench.core.explanation import Failure
from aerbench.core.invocation import TARGET, Invocation
from aerbench.suites.archaeology.grading.fidelity import Referee, Runner, lines_on, mark_fidelity
from aerbench.suites.archaeology.grading.grader import Grader
from aerbench.suites.archaeology.hidden import ALL_BITS, Behaviour, Case, Check, text_of

_MOST_LINES = 200
_MOST_CHARACTERS = 600
_BYTES_A_LINE = 16


class Runs:
    """Runs each test once, so that the result which is shown is the one that was marked."""

    def __init__(self, run: Runner) -> None:
        self.asked: list[tuple[Invocation, Observation | None]] = []
        self._run = run
        self._seen: dict[str, Observation | None] = {}

    def __call__(self, invocations: Sequence[Invocation]) -> list[Observation | None]:
        new = [each for each in invocations if repr(each) not in self._seen]
        self._seen.update(zip(map(repr, new), self._run(new), strict=True))
        self.asked += [(each, self._seen[repr(each)]) for each in invocations]
        return [self._seen[repr(each)] for each in invocations]


def failure(grader: Grader, runs: Runs, behaviour: Behaviour, check: Check) -> Failure | None:
    alone = replace(grader.tests, behaviours=(replace(behaviour, checks=(check,)),))
    runs.asked.clear()
    if mark_fidelity(grader.family, grader.truth, alone, runs).right:
        return None
    # A program that refuses the true checksum is run again with its own, unless the checksum is what is tested.
    invocation, seen = runs.asked[0 if check.signed else -1]
    referee, case = Referee(grader.family, grader.truth, alone.cases), alone.cases[check.case]
    right = Observation(case.stdout.encode(), status=case.status, files=case.changed)
    return Failure(
        behaviour.name,
        _text(_given(referee, case)),
        _text(_result(referee, check, case, right)),
        _text(_result(referee, check, replace(case, before=invocation.files), seen)),
    )


def _given(referee: Referee, case: Case) -> Iterator[str]:
    yield " ".join((f"./{TARGET}", *case.args))
    for name, file in case.before.items():
        yield f"{name}, in hex: {file.hex()}"
        if name == referee.family.subject(case.args):
            yield from _values(referee.truth, file, ALL_BITS)


def _result(referee: Referee, check: Check, case: Case, seen: Observation | None) -> Iterator[str]:
    """The part of a run's result that the check looks at."""
    if seen is None:
        yield "no result: the program is missing, wasn't built, called the target or was stopped"
        return
    yield f"exit status {seen.status}"
    if seen.status != case.status:
        yield from (f"stderr: {line}" for line in text_of(seen.stderr).splitlines()[-10:])
    yield from filter(None, [referee.objection(check, case, seen)])
    case, seen = referee.compared(check, case, seen)
    if check.then is not None:
        yield f"then the target's `{' '.join(case.args)}` exits with {seen.status}"
    for name, mask in check.bits.items():
        file = case.after(name, seen.files)
        yield f"there is no {name}" if file is None else f"{name} has {len(file)} bytes"
        if file and name == referee.family.subject(case.args):
            yield from _values(referee.truth, file, mask)
        elif file:
            yield from (
                f"{at:4}: {file[at : at + _BYTES_A_LINE].hex(' ')}"
                for at in range(0, len(file), _BYTES_A_LINE)
            )
    yield from (f"stdout: {line}" for line in lines_on(check.topics, text_of(seen.stdout)))


def _values(truth: Program, file: bytes, mask: int) -> Iterator[str]:
    """The bits of `mask`, as the true program reads them."""
    machine = truth.machine(forgiving=True)
    machine.load(file)
    for field in truth.blueprint.fields:
        if field.mask & mask:
            stored = " ".join(file[at : at + field.size].hex(" ") for at in field.offsets)
            yield f"{field.name} = {machine[field.name]}  (at {field.offset}: {stored})"
            mask &= ~field.mask
    spare = (int.from_bytes(file, "little") & mask).to_bytes(len(file), "little")
    if any(spare):
        yield f"outside any field: {spare.hex()}"


def _text(lines: Iterable[str]) -> str:
    found = list(lines)
    rest = [f"and {len(found) - _MOST_LINES:,} more lines"] * (len(found) > _MOST_LINES)
    return "\n".join(map(cut, found[:_MOST_LINES] + rest))


def cut(text: str) -> str:
    whole = text.encode(errors="backslashreplace").decode()
    return whole if len(whole) <= _MOST_CHARACTERS else whole[:_MOST_CHARACTERS] + "…"
