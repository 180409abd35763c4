"""The scores of a rebuilt program."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean

from aerbench.core.files import Tree
from aerbench.core.ledger import read_ledger
from aerbench.core.scores import SEVEN_SCORES, Record, Scores, efficiency, rounded, shortened
from aerbench.core.task import Task
from aerbench.suites.programs.cases import Case, case_name
from aerbench.suites.programs.claims import calibration
from aerbench.suites.programs.halves import Stage, tests_of
from aerbench.suites.programs.submission import Submission


def passes(cases: Sequence[Case], submission: Submission) -> list[bool]:
    seen = submission.run([case.test for case in cases])
    return [outcome == case.expected for outcome, case in zip(seen, cases, strict=True)]


def reward(cases: Sequence[Case], passed: Sequence[bool]) -> float:
    """Each behaviour weighs the same, so a block of tests that fail together counts once."""
    groups = defaultdict(list)
    for case, result in zip(cases, passed, strict=True):
        if case.group:
            groups[case.group].append(result)
    return round(fmean(map(fmean, groups.values())), 6) if groups else 0.0


def passes_of(
    files: Mapping[str, bytes], cases: Sequence[Case], stage: Stage, hidden: tuple[Path, ...]
) -> list[bool]:
    return passes(cases, Submission(Tree(files), stage, hidden))


def grade(task: Task, record: Record, hidden: tuple[Path, ...]) -> Scores:
    cases, stage = tests_of(task).cases, Stage.of(task)
    submission = Submission(record.submission, stage, hidden)
    passed = passes(cases, submission)
    fidelity = reward(cases, passed)
    calibrated, problems = calibration(task, submission.sources.files, hidden)
    scores = {"fidelity": fidelity, "calibration": calibrated}
    if record.ledger:
        scores["efficiency"] = efficiency(fidelity, _share_spent(record.ledger))
    counted, given = (
        [r for c, r in zip(cases, passed, strict=True) if bool(c.group) == kind] for kind in (True, False)
    )
    measures = {
        "test_share": fmean(counted),
        "unchanged_share": fmean(given) if given else None,
        "called_target": submission.called_target,
    }
    return Scores(
        score=fidelity,
        scores=rounded(dict.fromkeys(SEVEN_SCORES) | scores),
        measures=rounded(measures),
        solved=all(passed),
        problems=shortened([*submission.problems, *problems]),
        tests={case_name(index): passed[index] for index, case in enumerate(cases) if case.group},
    )


def _share_spent(ledger: Path) -> float:
    """The larger of the shares of the actions and of the tokens."""
    marks = {event["kind"]: event for event in read_ledger(ledger) if event["kind"] in ("start", "end")}
    budget, spent = marks["start"]["budget"], marks["end"]["spent"]
    return float(max(min(1, (spent[name] or 0) / max(1, budget[name])) for name in ("actions", "tokens")))
