"""A planned run whose episodes a guest takes one at a time, leaving and returning at will."""

from collections.abc import Callable, Iterator
from itertools import product

from aerbench.adapters.guest import Guest
from aerbench.core.task import Task
from aerbench.lab.checkpoint import last_checkpoint
from aerbench.lab.job import Episode, Job, episode_id
from aerbench.lab.records import read_run
from aerbench.lab.run_folder import RunFolder
from aerbench.lab.runner import Plan, begin_run
from aerbench.lab.tasks import Draw, draws_of, make_task


class Visit:
    """The caller holds the folder's lock."""

    def __init__(self, plan: Plan, run: RunFolder, after_episode: Callable[[], object]) -> None:
        self._plan, self._run, self._after_episode = plan, run, after_episode
        _, self._key = begin_run(plan, run)
        self.job = next(self._unscored(), None)
        """The first episode that has no score, if there is one."""
        self.guest: Guest | None = None

    @property
    def is_paused(self) -> bool:
        return bool(self.job and last_checkpoint(self._run.work_folder(self.job.id)))

    def seat(self) -> Guest:
        """The first call starts the clock."""
        assert self.job
        if self.guest is None:
            self.guest = Guest(self.job, self._run.work_folder(self.job.id), self._keep)
            self.guest.save()
        return self.guest

    def close(self) -> None:
        if self.guest:
            self.guest.close()

    def _keep(self, episode: Episode) -> None:
        self._run.add(episode, self._run.work_folder(episode.id))
        self._after_episode()

    def _unscored(self) -> Iterator[Job]:
        plan, run, study = self._plan, self._run, self._plan.study
        (arm,) = study.arms
        scored = {episode.id for episode in read_run(run.path).episodes if episode.scores}
        draws = (
            draws_of(study.suite, arm.settings, study.count, self._key) if study.suite and self._key else ()
        )
        hidden = tuple(path.resolve() for path in (run.path, *plan.private))
        for place, trial in product(range(study.count), range(study.trials)):
            name = draws[place].id if draws else study.task_ids[place]
            if episode_id(name, arm, trial) not in scored:
                if not (run.tasks / name).exists():
                    origin = draws[place] if draws else plan.task_folders[place]
                    (make_task(origin) if isinstance(origin, Draw) else Task.load(origin)).save(run.tasks)
                yield Job(Task.load(run.tasks / name), arm, trial, place, hidden)
