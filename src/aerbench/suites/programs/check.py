"""`./check`: builds the submission, and replays the agent's own runs on it."""

import difflib
from collections.abc import Sequence
from itertools import islice

from aerbench.core.environment import REFUSED
from aerbench.core.evidence import Evidence
from aerbench.core.protocols import Checked
from aerbench.suites.programs.cases import Outcome
from aerbench.suites.programs.halves import Program
from aerbench.suites.programs.submission import Submission
from aerbench.suites.programs.target import experiment_in, outcome_of

_LATEST = 1000
_SHOWN = 3
_LINES = 20
_COMPARED = 2000


def check(submission: Submission, program: Program, evidence: Evidence, numbers: Sequence[int]) -> Checked:
    chosen = map(evidence.numbered, (numbers or evidence.present)[-_LATEST:])
    runs = [each for each in chosen if each.observation.status != REFUSED]
    tests = [experiment_in(each.arguments, program) for each in runs]
    seen, differing = submission.run(tests), []
    for run, test, outcome in zip(runs, tests, seen, strict=True) if submission.built else ():
        if outcome != (expected := outcome_of(run.observation)):
            differing.append([f"run {run.number}: {test.line('./target')}", *_difference(expected, outcome)])
    lines = [f"problem: {problem}" for problem in submission.problems]
    if submission.built:
        lines.append(f"It builds, and agrees with {len(runs) - len(differing)} of your {len(runs)} runs.")
    lines += [line for each in differing[:_SHOWN] for line in each]
    return Checked("\n".join(lines) + "\n", not (differing or submission.problems), submission.cpu_seconds)


def _difference(expected: Outcome, seen: Outcome | None) -> list[str]:
    theirs, ours = (
        each.text().split("\n")[:_COMPARED] if each else ["no result"] for each in (expected, seen)
    )
    lines = difflib.unified_diff(theirs, ours, "target", "yours", lineterm="", n=1)
    return [f"  {line[:200]}" for line in islice(lines, _LINES)]
