"""Fidelity: which behaviours a reimplementation reproduces on the hidden cases."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from aerbench.blueprint import Program
from aerbench.core.environment import Observation
from aerbench.core.invocation import Invocation
from aerbench.suites.archaeology.family import Family
from aerbench.suites.archaeology.grading.credit import Marks, marks_of
from aerbench.suites.archaeology.hidden import Case, Check, HiddenTests, same_bits

Runner = Callable[[Sequence[Invocation]], Sequence[Observation | None]]
"""None stands for a run that didn't finish."""


def mark_fidelity(family: Family, truth: Program, tests: HiddenTests, run: Runner) -> Marks:
    first = run([case.invocation for case in tests.cases])
    retries = {
        number: resigned
        for number, (case, seen) in enumerate(zip(tests.cases, first, strict=True))
        if seen and (resigned := _with_own_checksum(family, truth, case, seen))
    }
    second = dict(zip(retries, run([case.invocation for case in retries.values()]), strict=True))

    def passes(check: Check) -> bool:
        if check.case in retries and not check.signed:
            return _passes(truth, check, retries[check.case], second[check.case])
        return _passes(truth, check, tests.cases[check.case], first[check.case])

    probes = {behaviour.name: list(map(passes, behaviour.checks)) for behaviour in tests.behaviours}
    return marks_of({behaviour.name: behaviour.weight for behaviour in tests.behaviours}, probes)


def _with_own_checksum(family: Family, truth: Program, case: Case, seen: Observation) -> Case | None:
    """The case again with the checksum that the program asked for, where it refused a sound file.

    Without this a wrong checksum would fail every case, and not only those that test the checksum.
    """
    checksum = next((field for field in truth.blueprint.fields if field.role == "checksum"), None)
    wanted = family.wanted_checksum.search(seen.stderr + seen.stdout)
    if not (checksum and wanted and case.before and seen.status and not case.status):
        return None
    start = checksum.offset or 0
    value = int(wanted[1], 16).to_bytes(checksum.size, checksum.order)
    return replace(case, before=case.before[:start] + value + case.before[start + checksum.size :])


def _passes(truth: Program, check: Check, case: Case, seen: Observation | None) -> bool:
    if seen is None or seen.status != case.status:
        return False
    file = case.file_after(seen)
    return (
        same_bits(file, case.after, check.mask)
        and _lines(seen.stdout.decode(errors="replace"), check.topics) == _lines(case.stdout, check.topics)
        and (not check.signed or _is_signed(truth, file, case))
    )


def _lines(output: str, topics: tuple[str, ...]) -> list[str]:
    return [line for line in output.splitlines() if line.startswith(topics)]


def _is_signed(truth: Program, file: bytes | None, case: Case) -> bool:
    if file is None or case.after is None or len(file) != len(case.after):
        return False
    machine = truth.machine()
    machine.load(file)
    return machine.store(file) == file
