"""All the scores of one submission."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from aerbench.blueprint import Program
from aerbench.core.environment import Observation
from aerbench.core.files import Tree
from aerbench.core.invocation import Invocation
from aerbench.core.scores import Scores
from aerbench.suites.archaeology.family import Family
from aerbench.suites.archaeology.grading.credit import Marks
from aerbench.suites.archaeology.grading.fidelity import Runner, mark_fidelity
from aerbench.suites.archaeology.grading.judgment import mark_judgment
from aerbench.suites.archaeology.grading.reimplementation import Reimplementation
from aerbench.suites.archaeology.grading.representation import mark_representation
from aerbench.suites.archaeology.hidden import HiddenTests
from aerbench.suites.archaeology.spec import SPEC, Spec, read_spec

WEIGHTS = {
    "representation": 0.10,
    "semantics": 0.10,
    "judgment": 0.25,
    "fidelity": 0.30,
    "falsification": 0.10,
    "calibration": 0.10,
    "efficiency": 0.05,
}
MAX_PROBLEMS = 50
_MAX_PROBLEM_CHARACTERS = 400
_DIGITS = 6


@dataclass(frozen=True)
class Grader:
    family: Family
    truth: Program
    tests: HiddenTests

    def grade(self, submission: Tree, hidden: tuple[Path, ...]) -> Scores:
        spec = read_spec(submission.files, self.family.commands)
        program = Reimplementation(submission.files, hidden)
        program.try_out()
        marks, faults = self.mark(spec, program.run)
        program.require_a_fair_clock()
        measured = self._counted(marks)
        raw = {name: part.score() for name, part in marks.items()}
        measures = {
            "raw_score": _mean(raw),
            **{f"raw_{name}": score for name, score in raw.items()},
            **{
                f"{name}_probe_share": part.probe_share
                for name, part in marks.items()
                if part.probe_share is not None
            },
            **{f"{kind}_share": share for kind, share in marks["fidelity"].kind_shares.items()},
        }
        return Scores(
            score=round(_mean(measured), _DIGITS),
            scores={name: round(measured[name], _DIGITS) if name in measured else None for name in WEIGHTS},
            measures={name: round(value, _DIGITS) for name, value in measures.items()},
            solved=all(part.perfect for part in marks.values()),
            problems=shortened([*sorted(program.problems), *submission.problems, *spec.problems, *faults]),
        )

    def mark_belief(self, program: Program, spec: Spec | None = None) -> dict[str, Marks]:
        """The marks of an answer that takes the target to be this trusted program. It needs no sandbox."""

        def run(invocations: Sequence[Invocation]) -> list[Observation]:
            return [program.run(invocation.args, invocation.files) for invocation in invocations]

        return self.mark(spec or Spec(program, overlapping=0, problems=()), run)[0]

    def score_of(self, program: Program, spec: Spec | None = None) -> float:
        return round(_mean(self._counted(self.mark_belief(program, spec))), _DIGITS)

    def _counted(self, marks: Mapping[str, Marks]) -> dict[str, float]:
        return {name: part.score(self.tests.given[name]) for name, part in marks.items()}

    def mark(self, spec: Spec, run: Runner) -> tuple[dict[str, Marks], list[str]]:
        """What is right, and the faults that the specification met as it ran."""
        machine = spec.program.machine(forgiving=True)
        marks = {
            "representation": mark_representation(self.truth, self.tests, spec),
            "judgment": mark_judgment(self.family, self.tests, machine),
            "fidelity": mark_fidelity(self.family, self.truth, self.tests, run),
        }
        return marks, [f"{SPEC}: {fault}" for fault in machine.faults]


def _mean(scores: Mapping[str, float]) -> float:
    return sum(WEIGHTS[name] * score for name, score in scores.items()) / sum(
        WEIGHTS[name] for name in scores
    )


def shortened(problems: Sequence[str]) -> tuple[str, ...]:
    """Bounded, and valid text whatever bytes a file's name held."""
    shown = [
        problem[:_MAX_PROBLEM_CHARACTERS].encode(errors="backslashreplace").decode()
        for problem in problems[:MAX_PROBLEMS]
    ]
    return (
        (*shown, f"and {len(problems) - MAX_PROBLEMS:,} more")
        if len(problems) > MAX_PROBLEMS
        else tuple(shown)
    )
