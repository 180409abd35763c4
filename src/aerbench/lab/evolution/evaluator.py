"""Scores harnesses under protocols. Whoever asks, and however often, an episode is run once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from aerbench.core import stored
from aerbench.core.errors import BenchError, InputError, RunStopped
from aerbench.core.model import Purse
from aerbench.core.presentation import Surfaces
from aerbench.core.protocols import Executor
from aerbench.core.task import Task
from aerbench.lab.episode import run_episode
from aerbench.lab.evolution.folder import Finished, Folder
from aerbench.lab.evolution.terms import Contender, Protocol
from aerbench.lab.job import Job
from aerbench.lab.presenting import surfaces_of
from aerbench.lab.progress import Progress
from aerbench.lab.records import EPISODE
from aerbench.lab.run_folder import seal

ByTask = NDArray[np.float64]
_BATCH = 16
"""Of episodes that take milliseconds, to a worker at once."""


@dataclass(frozen=True)
class Split:
    name: str
    tasks: Sequence[Task]
    trials: int


@dataclass(frozen=True)
class Grid:
    """Each task's mean over its trials."""

    scores: Mapping[tuple[str, tuple[str, ...]], ByTask]

    def of(self, contender: Contender, protocol: Protocol) -> ByTask:
        return self.scores[contender.arm.name, protocol.transforms]


class Evaluator:
    def __init__(
        self,
        folder: Folder,
        executor: Executor,
        purse: Purse | None,
        hidden: tuple[Path, ...],
        progress: Progress,
    ) -> None:
        self.folder, self.purse, self.hidden = folder, purse, hidden
        self._executor, self._progress = executor, progress
        self._passed: dict[tuple[tuple[str, ...], str], Surfaces] = {}
        self._started: set[str] = set()

    def scores(self, split: Split, contenders: Sequence[Contender], protocols: Sequence[Protocol]) -> Grid:
        """Raises Rejected before any episode runs."""
        jobs = {
            (contender.arm.name, protocol.transforms): self.jobs(split, contender, protocol)
            for contender, protocol in product(contenders, protocols)
        }
        # They take turns, so that a provider's bad hour treats them alike.
        missing = [
            job
            for turn in zip(*jobs.values(), strict=True)
            for job in turn
            if job.id not in self.folder.scores
        ]
        if missing:
            self._run(missing, f"{split.name.capitalize()} set")
        known = self.folder.scores
        return Grid(
            {
                key: np.array([known[job.id] for job in some]).reshape(-1, split.trials).mean(axis=1)
                for key, some in jobs.items()
            }
        )

    def jobs(self, split: Split, contender: Contender, protocol: Protocol) -> list[Job]:
        arm = replace(contender.arm, transforms=protocol.transforms, written=protocol.written)
        return [
            Job(task, arm, trial, place, self.hidden, surfaces)
            for place, (task, surfaces) in enumerate(
                zip(split.tasks, self.surfaces(split, protocol), strict=True)
            )
            for trial in range(split.trials)
        ]

    def surfaces(self, split: Split, protocol: Protocol) -> list[Surfaces]:
        """Raises Rejected."""
        new = [task for task in split.tasks if (protocol.transforms, task.card.id) not in self._passed]
        for task, surfaces in zip(
            new, surfaces_of(new, protocol.transforms, protocol.written, self.hidden), strict=True
        ):
            self._passed[protocol.transforms, task.card.id] = surfaces
        return [self._passed[protocol.transforms, task.card.id] for task in split.tasks]

    def _run(self, jobs: Sequence[Job], label: str) -> None:
        size = _BATCH if not self.purse and jobs[0].task.card.judges_state and not jobs[0].arm.command else 1
        stop: list[Exception] = []
        batches = (jobs[at : at + size] for at in range(0, len(jobs), size) if not stop)

        def kept(batch: Sequence[Finished] | RunStopped) -> Sequence[Finished]:
            if isinstance(batch, RunStopped):
                stop.append(BenchError(str(batch)))
                return ()
            for episode in (each.episode for each in batch):
                if not episode.started and episode.arm not in self._started:
                    raise InputError(str(episode.error))
                self._started.add(episode.arm)
                if not episode.scores:
                    stop.append(BenchError(f"an episode has no score: {episode.error}."))
            self.folder.add(batch)
            return batch

        done = self._executor.map(partial(_run_batch, self.folder.work, self.purse), batches)
        for _ in self._progress((each for batch in done for each in kept(batch)), len(jobs), label):
            pass
        if stop:
            raise stop[0]


def _run_batch(parent: Path, purse: Purse | None, jobs: Sequence[Job]) -> Sequence[Finished] | RunStopped:
    """An episode that was paid for is put on the disk. A free one need only outlast the process."""
    finished = []
    for job in jobs:
        work = parent / job.id
        work.mkdir(exist_ok=True)
        try:
            episode = run_episode(job, work, purse)
        except RunStopped as reason:
            return reason
        if episode.scores and episode.started:
            if purse:
                seal(episode, work)
            else:
                (work / EPISODE).write_bytes(stored.dump(episode))
        finished.append(Finished.of(episode, work))
    return finished
