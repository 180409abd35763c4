"""Where a run's tasks are made and its episodes run."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Protocol

from aerbench.core.errors import RunStopped
from aerbench.core.machine import cores
from aerbench.core.model import Purse
from aerbench.core.protocols import Executor
from aerbench.core.task import Task
from aerbench.lab.episode import run_episode
from aerbench.lab.job import Episode, Job
from aerbench.lab.pool import LocalPool
from aerbench.lab.run_folder import RunFolder, seal
from aerbench.lab.tasks import Draw, make_task

Ended = tuple[Episode | RunStopped, Path]
"""With the folder on the driver that holds its files."""


class Site(Protocol):
    @property
    def width(self) -> int:
        """How many jobs it takes at once."""

    def make(self, draws: Sequence[Draw]) -> Iterator[Task]: ...

    def play(self, jobs: Iterable[Job]) -> Iterator[Ended]: ...


class ThisMachine:
    width = cores()

    def __init__(
        self, run: RunFolder, makers: LocalPool | None, players: Executor, purse: Purse | None
    ) -> None:
        self._run, self._makers, self._players, self._purse = run, makers, players, purse

    def make(self, draws: Sequence[Draw]) -> Iterator[Task]:
        return self._makers.map(make_task, draws, cores()) if self._makers else map(make_task, draws)

    def play(self, jobs: Iterable[Job]) -> Iterator[Ended]:
        assignments = ((job, self._run.work_folder(job.id)) for job in jobs)
        return self._players.map(partial(run_in, self._purse), assignments)


def run_in(purse: Purse | None, assignment: tuple[Job, Path]) -> Ended:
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
