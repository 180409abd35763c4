"""Fidelity: which behaviours a reimplementation reproduces on the hidden cases."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from aerbench.blueprint import Field, Machine, Program
from aerbench.core.environment import Observation
from aerbench.core.invocation import MAX_FILE_BYTES, Invocation
from aerbench.suites.archaeology.family import Family
from aerbench.suites.archaeology.grading.credit import Marks, marks_of
from aerbench.suites.archaeology.grading.judgment import files_agree
from aerbench.suites.archaeology.hidden import Case, Check, HiddenTests, text_of

Runner = Callable[[Sequence[Invocation]], Sequence[Observation | None]]
"""None stands for a run that didn't finish."""


@dataclass(frozen=True)
class Referee:
    """Says whether one run passes one check, for a submission and for a near miss alike."""

    family: Family
    truth: Program
    cases: Sequence[Case]

    def passes(self, check: Check, case: Case, seen: Observation | None) -> bool:
        if seen is None or seen.status != case.status or self.objection(check, case, seen):
            return False
        case, seen = self.compared(check, case, seen)
        return (
            seen.status == case.status
            and files_agree(check, case, seen.files)
            and lines_on(check.topics, text_of(seen.stdout)) == lines_on(check.topics, case.stdout)
        )

    def objection(self, check: Check, case: Case, seen: Observation) -> str:
        """What is wrong with the subject as a whole, if anything."""
        if not (check.signed or check.at_most is not None or check.then is not None):
            return ""
        subject, most = self.family.subject(case.args) or "", check.at_most or MAX_FILE_BYTES
        if (file := case.after(subject, seen.files)) is None:
            return f"{subject} is missing"
        if len(file) > most:
            return f"{subject} has {len(file):,} bytes, and may have {most:,}"
        return f"{subject} has the wrong checksum" if check.signed and not self._is_signed(file) else ""

    def compared(self, check: Check, case: Case, seen: Observation) -> tuple[Case, Observation]:
        """The run that `bits` and `topics` judge: this one, or the target's on the subject that this one wrote."""
        if check.then is None:
            return case, seen
        subject, later = self.family.subject(case.args) or "", self.cases[check.then]
        later = replace(later, before={**later.before, subject: case.after(subject, seen.files) or b""})
        return later, self.truth.run(later.args, later.before)

    def with_own_checksum(self, case: Case, seen: Observation | None) -> Case | None:
        """The case again with the checksum that the program asked for, where it refused a sound file.

        Without this a wrong checksum would fail every case, and not only those that test the checksum.
        """
        pattern, checksum = self.family.wanted_checksum, self._checksum
        if not (seen and seen.status and not case.status and pattern and checksum):
            return None
        subject, wanted = self.family.subject(case.args), pattern.search(seen.stderr + seen.stdout)
        if not wanted or subject is None or subject not in case.before:
            return None
        file, start = case.before[subject], checksum.offset or 0
        value = int(wanted[1], 16).to_bytes(checksum.size, checksum.order)
        mended = file[:start] + value + file[start + checksum.size :]
        return replace(case, before={**case.before, subject: mended})

    @cached_property
    def _checksum(self) -> Field | None:
        return next((field for field in self.truth.blueprint.fields if field.role == "checksum"), None)

    @cached_property
    def _machine(self) -> Machine:
        return self.truth.machine(2**62, forgiving=True)

    def _is_signed(self, file: bytes) -> bool:
        if not self._checksum or self._checksum.mask >> 8 * len(file):
            return False
        self._machine.load(file)
        return self._machine.store(file) == file


def mark_fidelity(family: Family, truth: Program, tests: HiddenTests, run: Runner) -> Marks:
    referee = Referee(family, truth, tests.cases)
    numbers = sorted({check.case for behaviour in tests.behaviours for check in behaviour.checks})
    first = dict(zip(numbers, run([tests.cases[number].invocation for number in numbers]), strict=True))
    retries = {
        number: resigned
        for number, seen in first.items()
        if (resigned := referee.with_own_checksum(tests.cases[number], seen))
    }
    second = dict(zip(retries, run([case.invocation for case in retries.values()]), strict=True))
    by_kind: dict[str, list[bool]] = defaultdict(list)

    def passes(check: Check) -> bool:
        if check.case in retries and not check.signed:
            passed = referee.passes(check, retries[check.case], second[check.case])
        else:
            passed = referee.passes(check, tests.cases[check.case], first[check.case])
        by_kind[check.kind].append(passed)
        return passed

    probes = {behaviour.name: list(map(passes, behaviour.checks)) for behaviour in tests.behaviours}
    marks = marks_of({behaviour.name: behaviour.weight for behaviour in tests.behaviours}, probes)
    return replace(
        marks, kind_shares={kind: sum(passed) / len(passed) for kind, passed in sorted(by_kind.items())}
    )


def runner_of(program: Program) -> Runner:
    """For a trusted program, which needs no sandbox."""
    return lambda invocations: [program.run(each.args, each.files) for each in invocations]


def lines_on(topics: tuple[str, ...], output: str) -> list[str]:
    return [line for line in output.splitlines() if line.startswith(topics)] if topics else []
