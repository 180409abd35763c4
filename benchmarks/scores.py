"""Prints the scores of docs/performance.md: the perfect answer and every built-in agent, on fresh tasks."""

import statistics
import sys
import tempfile
from pathlib import Path

from aerbench.agents import AGENTS
from aerbench.api.grading import grade
from aerbench.api.running import arms_of, plan_run
from aerbench.api.studying import carry_out
from aerbench.lab.run_folder import task_folder
from aerbench.report.terminal import progress_bar
from aerbench.suites import SUITES


def show(level, name, scores, actions=0):
    values = [each.score for each in scores]
    figures = (f"{figure(values):.3f}" for figure in (statistics.fmean, min, max))
    solved = f"{sum(each.solved for each in scores)}/{len(scores)}"
    print("|", " | ".join([str(level), name, *figures, solved, f"{actions:,.0f}"]), "|", flush=True)


def main(count=20):
    print("| level | answer | mean | lowest | highest | solved | actions |\n|---|---|---|---|---|---|---|")
    for level in SUITES["sim"].levels:
        with tempfile.TemporaryDirectory() as scratch:
            arms = arms_of([name for name, agent in AGENTS.items() if not agent.needs_model])
            done = carry_out(plan_run("sim", arms, level=level, count=count), scratch, progress_bar)
            if not done.complete:
                raise SystemExit([episode.error for episode in done.episodes if not episode.scores])
            tasks = {task_folder(Path(scratch), episode.task) for episode in done.episodes}
            show(level, "perfect", [grade(task, task / "private/solution") for task in tasks])
            for arm in done.arms:
                show(level, arm.arm, [e.scores for e in done.episodes if e.arm == arm.arm], arm.actions)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
