"""Runs what a study still lacks."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from itertools import chain, islice
from pathlib import Path

from aerbench.core.errors import InputError, RunStopped
from aerbench.core.keys import Key, fresh_secret
from aerbench.core.machine import cores
from aerbench.core.suite_options import SUITE_OPTIONS
from aerbench.core.task import Task, read_card
from aerbench.lab.agenda import Place, hidden_from, jobs_of, made_places
from aerbench.lab.job import Episode, Job
from aerbench.lab.pool import LocalPool, Threads
from aerbench.lab.program_results import write_program_results
from aerbench.lab.progress import Progress
from aerbench.lab.records import RunCard, RunRecord, each_episode, in_order
from aerbench.lab.results_table import write_results
from aerbench.lab.run_folder import RunFolder
from aerbench.lab.sites import Site, ThisMachine
from aerbench.lab.spending import Spending
from aerbench.lab.spent_secrets import is_spent
from aerbench.lab.stopping import EarlyStop
from aerbench.lab.study import Study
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
    cluster: str | None = None
    """A Dask scheduler's address, or its scheduler file."""

    @property
    def suites(self) -> tuple[str, ...]:
        named = (
            [self.study.suite] if self.study.suite else (read_card(each).suite for each in self.task_folders)
        )
        return tuple(dict.fromkeys(named))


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
    return run.begin(card, secret, study.arms), key


class _Runner:
    def __init__(self, plan: Plan, run: RunFolder, card: RunCard, progress: Progress) -> None:
        self.plan, self.folder, self.card, self.progress = plan, run, card, progress
        self.study = plan.study
        self.scored = 0
        self.started: set[str] = set()
        """The arms whose command is known to start."""
        self.spending = Spending(run.private / "spending", plan.max_cost)
        self.early = EarlyStop(self.study, self.record)
        self.stopped: str | None = None
        # The scripted model computes and never waits, so it wants processes, unless its cost is to be counted.
        self.has_models = any(
            arm.model and not (is_scripted(arm.model) and arm.model.price is None) for arm in self.study.arms
        )

    def record(self) -> RunRecord:
        return in_order(self.folder.path, self.card, each_episode(self.folder.path))

    def run(self, key: Key | None) -> Finished:
        try:
            with self._this_machine(key) if self.plan.cluster is None else self._cluster() as site:
                places = (
                    made_places(self.study, key, self.folder, site, self.progress) if key else self._copied()
                )
                # Drawing the first makes a block of tasks, whose bar must end before that of the episodes begins.
                self._run_episodes(chain(list(islice(places, 1)), places), site)
        finally:
            self.spending.halt()
            record = self.record()
            write_results(self.folder.path, record.episodes)
        write_program_results(
            self.folder.path, record.episodes, is_one_each=self.study.size == self.study.count
        )
        return Finished(record, self.early.is_decided, self.stopped)

    @contextmanager
    def _this_machine(self, key: Key | None) -> Iterator[Site]:
        jobs = self.plan.jobs
        if not self.has_models:
            with LocalPool(min(jobs or cores(), self.study.size)) as pool:
                yield ThisMachine(self.folder, pool, pool, None)
            return
        with ExitStack() as stack:
            makers = stack.enter_context(LocalPool(self._makers)) if key else None
            # This starts the models' imports in the background, to overlap with the making of tasks.
            for arm in self.study.arms:
                if arm.model and arm.agent:
                    open_model(arm.model)
            yield ThisMachine(self.folder, makers, Threads(jobs or WAITING_JOBS), self.spending)

    @contextmanager
    def _cluster(self) -> Iterator[Site]:
        from aerbench.lab.cluster.executor import Cluster
        from aerbench.lab.cluster.needs import Needs
        from aerbench.lab.cluster.site import ClusterSite

        plan, run = self.plan, self.folder
        needs = Needs(plan.suites, self.study.arms, plan.max_cost is not None)
        paths = [name for name, option in SUITE_OPTIONS.items() if option.is_path]
        reads_files = any(arm.settings.option(name) for arm in self.study.arms for name in paths)
        with ExitStack() as stack:
            makers = stack.enter_context(LocalPool(self._makers)) if reads_files else None
            cluster = Cluster(plan.cluster or "", run.name_on_workers, needs, self.spending, plan.jobs)
            yield ClusterSite(stack.enter_context(cluster), run, makers)
            cluster.is_complete = self.early.is_decided or self.scored == self.study.size

    @property
    def _makers(self) -> int:
        tasks = self.study.count * len({arm.settings for arm in self.study.arms})
        return min(self.plan.jobs or cores(), cores(), tasks)

    def _copied(self) -> Iterator[Place]:
        for folder in self.plan.task_folders:
            if not (self.folder.tasks / read_card(folder).id).exists():
                Task.load(folder).save(self.folder.tasks)
        return ({arm.settings: name for arm in self.study.arms} for name in self.study.task_ids)

    def _run_episodes(self, places: Iterator[Place], site: Site) -> None:
        for earlier in each_episode(self.folder.path):
            if earlier.scores:
                self._count(earlier)
        self.early.look()
        hidden = hidden_from(self.study.arms, [self.folder.path, *self.plan.private])
        jobs = jobs_of(self.study, places, self.folder, hidden)
        finished = site.play(self._until_stopped(jobs))
        for episode, work in self.progress(
            finished, self.study.size, "Running episodes", done=self.scored, note=self._note
        ):
            if isinstance(episode, RunStopped):
                self.stopped = str(episode)
                continue
            if not episode.started and episode.arm not in self.started:
                raise InputError(str(episode.error))
            self.folder.add(episode, work)
            self._count(episode)
            self.early.look()

    def _until_stopped(self, jobs: Iterator[Job]) -> Iterator[Job]:
        """It looks before it draws, since drawing a job may make a block of tasks."""
        while not (self.early.is_decided or self.stopped) and (job := next(jobs, None)):
            yield job

    def _count(self, episode: Episode) -> None:
        self.scored += bool(episode.scores)
        self.started.add(episode.arm)
        self.early.count(episode)

    def _note(self) -> str:
        cost = f", ${self.spending.cost:,.2f}" if self.spending.cost else ""
        return f"{self.spending.tokens:,} tokens{cost}" if self.has_models else ""
