"""A cluster as the site of a run. Only this side writes the run's folder."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from aerbench.core.errors import BenchError, RunStopped
from aerbench.core.machine import cores
from aerbench.core.task import Task
from aerbench.lab.cluster import worker
from aerbench.lab.cluster.executor import Cluster
from aerbench.lab.cluster.link import WorkersKilled
from aerbench.lab.cluster.parcel import Parcel, require_plain
from aerbench.lab.job import Job
from aerbench.lab.pool import LocalPool
from aerbench.lab.run_folder import RunFolder
from aerbench.lab.sites import Ended
from aerbench.lab.sitting import unscored
from aerbench.lab.tasks import Draw, make_task


class ClusterSite:
    def __init__(self, cluster: Cluster, run: RunFolder, makers: LocalPool | None) -> None:
        """`makers` are for tasks that are made from the driver's files."""
        self._cluster, self._run, self._makers = cluster, run, makers
        self._play = partial(worker.play, run.name_on_workers)

    @property
    def width(self) -> int:
        return self._cluster.width

    def make(self, draws: Sequence[Draw]) -> Iterator[Task]:
        if self._makers:
            yield from self._makers.map(make_task, draws, cores())
            return
        wanted = {draw.id for draw in draws}
        for task in self._cluster.map(make_task, draws):
            if task.card.id not in wanted:
                raise BenchError(f"a worker sent the task {task.card.id!a}, which wasn't asked for.")
            require_plain(task.public)
            require_plain(task.private)
            yield task

    def play(self, jobs: Iterable[Job]) -> Iterator[Ended]:
        for job, address, ended in self._cluster.each(self._fetched, jobs):
            work = self._run.work_folder(job.id)
            episode = ended if isinstance(ended, RunStopped) else ended.unpack(work)
            yield episode, work
            # The caller has published it by now.
            if not isinstance(episode, RunStopped) and episode.scores:
                self._cluster.crew.published(address, job.id)

    async def _fetched(self, job: Job) -> tuple[Job, str, Parcel | RunStopped]:
        crew = self._cluster.crew
        try:
            address, (ended, tally) = await self._cluster.perform(
                self._play, job, crew.holders.pop(job.id, ())
            )
        except WorkersKilled as error:
            return job, "", Parcel(replace(unscored(job), error=str(error)))
        crew.count(address, tally)
        if isinstance(ended, Parcel) and ended.episode.id != job.id:
            raise BenchError(f"the worker {address} sent another episode than it was asked for.")
        return job, address, ended
