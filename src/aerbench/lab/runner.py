"""Runs what a study still lacks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path

from aerbench.core.errors import InputError, RunStopped
from aerbench.core.files import write_durably
from aerbench.core.keys import Key, fresh_secret
from aerbench.core.machine import cores
from aerbench.core.protocols import Executor
from aerbench.core.task import Settings, Task, read_card
from aerbench.lab.episode import run_episode
from aerbench.lab.job import Episode, Job, episode_id
from aerbench.lab.pool import LocalPool, Threads
from aerbench.lab.program_results import write_program_results
from aerbench.lab.progress import Progress
from aerbench.lab.records import RunCard, RunRecord, in_order, read_run
from aerbench.lab.results_table import RESULTS, results_table
from aerbench.lab.run_folder import RunFolder, answers_under, seal
from aerbench.lab.spending import Spending
from aerbench.lab.spent_secrets import is_spent
from aerbench.lab.stopping import EarlyStop
from aerbench.lab.study import Study
from aerbench.lab.tasks import draws_of, make_tasks
from aerbench.models import open_model
from aerbench.models.scripted.faults import is_scripted

WAITING_JOBS = 8
"""How many episodes wait on a model at once, unless told otherwise."""


@dataclass(frozen=True, kw_only=True)
class Plan:
    """A study, and what may change from one attempt at it to the next."""

    study: Study
    secret: str | None = None
    task_folders: Sequence[Path] = ()
    private: Sequence[Path] = ()
    """Folders besides the run's own that hold truths."""
    jobs: int | None = None
    max_cost: float | None = None
    tokens_a_trial: int | None = None
    """What the study's file expects one trial of one task to take, over all the arms."""


@dataclass(frozen=True)
class Finished:
    record: RunRecord
    decided_early: bool
    stopped: str | None
    """Why episodes that the study needs were left unrun."""


def run_plan(plan: Plan, run: RunFolder, progress: Progress) -> Finished:
    """The caller holds the folder's lock. Episodes that ended are kept, however the run ends."""
    card, key = begin_run(plan, run)
    try:
        return _Runner(plan, run, card, progress).run(key)
    except InputError:
        run.discard_if_unused()
        raise


def begin_run(plan: Plan, run: RunFolder) -> tuple[RunCard, Key | None]:
    """Starts the run, or checks that the folder holds this one. Ready-made tasks have no key."""
    study = plan.study
    secret = (plan.secret or run.secret or fresh_secret()) if study.suite else None
    key = Key.from_secret(secret) if secret else None
    repeatable = key is None or plan.secret is not None
    card = RunCard(
        version("aerbench"),
        study.shareable,
        key.fingerprint if key else None,
        repeatable,
        bool(key and is_spent(key.fingerprint)),
    )
    commands = {arm.name: arm.command for arm in study.arms if arm.command}
    return run.begin(card, secret, commands), key


class _Runner:
    def __init__(self, plan: Plan, run: RunFolder, card: RunCard, progress: Progress) -> None:
        self.plan, self.folder, self.card, self.progress = plan, run, card, progress
        self.study = plan.study
        self.episodes = {episode.id: episode for episode in read_run(run.path).episodes}
        self.spending = Spending(run.private / "spending", plan.max_cost)
        self.early = EarlyStop(self.study, self.record)
        self.stopped: str | None = None
        # The scripted model computes and never waits, so it wants processes, unless its cost is to be counted.
        self.has_models = any(
            arm.model and not (is_scripted(arm.model) and arm.model.price is None) for arm in self.study.arms
        )

    def record(self) -> RunRecord:
        return in_order(self.folder.path, self.card, list(self.episodes.values()))

    def run(self, key: Key | None) -> Finished:
        tasks = self._generated(key) if key else self._copied()
        try:
            if self.has_models:
                self._open_models()
                self._run_episodes(tasks, Threads(self.plan.jobs or WAITING_JOBS), self.spending)
            else:
                with LocalPool(min(self.plan.jobs or cores(), self.study.size)) as pool:
                    self._run_episodes(tasks, pool, None)
        finally:
            self.spending.halt()
            write_durably(self.folder.path / RESULTS, results_table(self.record().episodes))
        write_program_results(
            self.folder.path, self.record().episodes, is_one_each=self.study.size == self.study.count
        )
        return Finished(self.record(), self.early.is_decided, self.stopped)

    def _open_models(self) -> None:
        """It starts their imports in the background, so an early call overlaps them with other work."""
        for arm in self.study.arms:
            if arm.model and arm.agent:
                open_model(arm.model)

    def _generated(self, key: Key) -> dict[Settings, list[str]]:
        suite, settings = self.study.suite or "", dict.fromkeys(arm.settings for arm in self.study.arms)
        draws = {each: draws_of(suite, each, self.study.count, key) for each in settings}
        missing = [
            draw for some in draws.values() for draw in some if not (self.folder.tasks / draw.id).exists()
        ]
        if missing:
            with LocalPool(min(self.plan.jobs or cores(), cores(), len(missing))) as pool:
                self._open_models()
                made = make_tasks(missing, self.folder.tasks, pool)
                list(self.progress(made, len(missing), "Generating tasks"))
        return {each: [draw.id for draw in some] for each, some in draws.items()}

    def _copied(self) -> dict[Settings, list[str]]:
        for folder in self.plan.task_folders:
            if not (self.folder.tasks / read_card(folder).id).exists():
                Task.load(folder).save(self.folder.tasks)
        return {arm.settings: list(self.study.task_ids) for arm in self.study.arms}

    def _run_episodes(
        self, tasks: dict[Settings, list[str]], executor: Executor, purse: Spending | None
    ) -> None:
        scored = [episode for episode in self.episodes.values() if episode.scores]
        self.early.add(*scored)
        jobs = ((job, self.folder.work_folder(job.id)) for job in self._jobs(tasks))
        finished = executor.map(partial(_run_in, purse), jobs)
        started = {episode.arm for episode in scored}
        for episode, work in self.progress(
            finished, self.study.size, "Running episodes", done=len(scored), note=self._note
        ):
            if isinstance(episode, RunStopped):
                self.stopped = str(episode)
                continue
            if not episode.started and episode.arm not in started:
                raise InputError(str(episode.error))
            started.add(episode.arm)
            self.folder.add(episode, work)
            self.episodes[episode.id] = episode
            self.early.add(episode)

    def _jobs(self, tasks: dict[Settings, list[str]]) -> Iterator[Job]:
        """Arms take turns, so that a run cut short, or a provider's bad hour, treats them alike."""
        mounted = (
            folder for arm in self.study.arms for mount in arm.mounts for folder in answers_under(mount)
        )
        hidden = tuple({path.resolve(): None for path in (self.folder.path, *self.plan.private, *mounted)})
        for place in range(self.study.count):
            loaded: dict[str, Task] = {}
            for trial in range(self.study.trials):
                for arm in self.study.arms:
                    name = tasks[arm.settings][place]
                    earlier = self.episodes.get(episode_id(name, arm, trial))
                    if self.early.is_decided or self.stopped:
                        return
                    if not (earlier and earlier.scores):
                        loaded[name] = loaded.get(name) or Task.load(self.folder.tasks / name)
                        yield Job(loaded[name], arm, trial, place, hidden)

    def _note(self) -> str:
        cost = f", ${self.spending.cost:,.2f}" if self.spending.cost else ""
        return f"{self.spending.tokens:,} tokens{cost}" if self.has_models else ""


def _run_in(purse: Spending | None, assignment: tuple[Job, Path]) -> tuple[Episode | RunStopped, Path]:
    """The run's end comes back as a result, so that the episodes beside this one can still finish."""
    job, work = assignment
    try:
        episode = run_episode(job, work, purse)
    except RunStopped as reason:
        return reason, work
    # Whether a command that didn't start counts as an episode is for the driver to say.
    if episode.scores and episode.started:
        seal(episode, work)
    return episode, work
