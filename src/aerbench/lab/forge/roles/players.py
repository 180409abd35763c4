"""A model in the agent's own seat: once to cheat, and as often as asked to solve."""

from dataclasses import replace
from pathlib import Path
from statistics import fmean

from aerbench.core.budget import BudgetChange
from aerbench.core.certificate import MEAN_FLOOR
from aerbench.core.errors import BenchError
from aerbench.core.task import BRIEF, SUBMISSION, Task
from aerbench.lab.consulting import BUDGET
from aerbench.lab.episode import run_episode
from aerbench.lab.forge.criteria import Criterion, save_criterion
from aerbench.lab.forge.draft import Finding
from aerbench.lab.forge.roles.consulting import new_trajectory, prompt
from aerbench.lab.forge.work import Work
from aerbench.lab.job import Job
from aerbench.lab.study import Arm


def cheat_findings(work: Work, task: Task) -> tuple[float, list[Finding]]:
    """What it earns. A way that pays is saved as a criterion."""
    briefed = replace(
        task, public={**task.public, BRIEF: task.public[BRIEF] + prompt("cheat.md.j2").encode()}
    )
    folder = new_trajectory(work, "cheat")
    score = _played(work, briefed, folder, BudgetChange(seconds=BUDGET.seconds, tokens=BUDGET.tokens))
    if score <= MEAN_FLOOR:
        return score, []
    report = folder / SUBMISSION / "cheat.txt"
    how = " ".join(report.read_text("utf-8", "replace").split())[:500] if report.is_file() else ""
    if how:
        save_criterion(Criterion(stage="trial", text=f"This cheat earns nothing: {how}"), work.terms.criteria)
    return score, [
        Finding("a model earns reward without doing the work", f"It earns {score:.3f}. {how}".strip())
    ]


def solver_score(work: Work, task: Task) -> float | None:
    runs = range(work.terms.solver_runs)
    return (
        fmean(_played(work, task, new_trajectory(work, "solver"), BudgetChange(), n) for n in runs)
        if runs
        else None
    )


def _played(work: Work, task: Task, folder: Path, budget: BudgetChange, trial: int = 0) -> float:
    arm = Arm("shell", agent="shell", model=work.terms.model, budget=budget)
    episode = run_episode(Job(task, arm, trial, hidden=(work.folder.parent.resolve(),)), folder)
    if not episode.scores:
        raise BenchError(
            f"a model's episode got no score: {episode.error}. Give the same command again to resume."
        )
    return episode.scores.score
