"""Runs every arm on every task."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from aerbench.core.budget import BudgetChange
from aerbench.core.errors import InputError
from aerbench.core.protocols import Executor
from aerbench.core.task import Task, read_card
from aerbench.lab.episode import Arm, Episode, Job, run_episode
from aerbench.lab.progress import Progress
from aerbench.lab.run_folder import RunCard, RunFolder, answers_under
from aerbench.lab.tasks import Order, make_tasks
from aerbench.suites import suite_named


@dataclass(frozen=True, kw_only=True)
class Plan:
    tasks: Order | Sequence[Path]
    secret: str | None
    repeatable: bool
    arms: Sequence[Arm]
    trials: int
    budget: BudgetChange
    private: Sequence[Path] = ()
    """Folders besides the run's own that hold truths."""

    @property
    def size(self) -> int:
        tasks = self.tasks.count if isinstance(self.tasks, Order) else len(self.tasks)
        return tasks * self.trials * len(self.arms)


def run_plan(plan: Plan, run: RunFolder, executor: Executor, progress: Progress) -> list[Episode]:
    """Episodes in the order of task, trial and arm. Those that ended are kept even if the run doesn't."""
    fingerprint = plan.tasks.key.fingerprint if isinstance(plan.tasks, Order) else None
    arms = [arm.name for arm in plan.arms]
    run.create(
        RunCard(version("aerbench"), tuple(arms), plan.trials, fingerprint, plan.repeatable), plan.secret
    )
    episodes: list[Episode] = []
    try:
        folders = _task_folders(plan, run, executor, progress)
        cards = [read_card(folder) for folder in folders]
        places = {card.id: place for place, card in enumerate(cards)}
        score_names = list(
            dict.fromkeys(name for card in cards for name in suite_named(card.suite).score_names)
        )
        try:
            finished = executor.map(run_episode, _jobs(plan, run, folders))
            for episode, output in progress(finished, plan.size, "Running episodes"):
                if not episode.started and not any(earlier.arm == episode.arm for earlier in episodes):
                    raise InputError(episode.error)
                run.add(episode, output)
                episodes.append(episode)
        finally:
            episodes.sort(key=lambda episode: (places[episode.task], episode.trial, arms.index(episode.arm)))
            run.write_results(episodes, score_names)
    finally:
        run.discard_if_empty()
    return episodes


def _task_folders(plan: Plan, run: RunFolder, executor: Executor, progress: Progress) -> list[Path]:
    if isinstance(plan.tasks, Order):
        made = progress(make_tasks(plan.tasks, run.tasks, executor), plan.tasks.count, "Generating tasks")
        return [folder for _, folder in sorted(made)]
    return list(dict.fromkeys(Task.load(folder).save(run.tasks) for folder in plan.tasks))


def _jobs(plan: Plan, run: RunFolder, folders: Sequence[Path]) -> Iterator[Job]:
    mounted = (folder for arm in plan.arms for mount in arm.mounts for folder in answers_under(mount))
    hidden = tuple(path.resolve() for path in (run.path, *plan.private, *mounted))
    for folder in folders:
        task = Task.load(folder)
        for trial in range(plan.trials):
            for arm in plan.arms:
                yield Job(task, arm, trial, plan.budget.of(task.card.budget), hidden)
