"""Seats guests on tasks that nobody planned, and keeps their episodes as a run that grows."""

import fcntl
import shutil
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from itertools import count
from pathlib import Path

from aerbench.adapters.guest import Guest
from aerbench.core import stored
from aerbench.core.errors import InputError
from aerbench.core.files import write_durably
from aerbench.core.keys import fresh_secret
from aerbench.core.task import Task
from aerbench.lab.derived_files import bring_up_to_date
from aerbench.lab.job import Episode, Job
from aerbench.lab.records import CARD, EPISODES, REVEALED, RunCard, read_run, read_run_card
from aerbench.lab.results_table import RESULTS
from aerbench.lab.run_folder import RunFolder
from aerbench.lab.study import Arm, Study, differences
from aerbench.lab.verdicts_file import VERDICTS

_NAME = "guests"
_SECRET = "stream-secret"
"""Not `secret`, which `aer reveal` publishes: this one also makes tasks that are yet to be met."""
_REMEMBERED_TASKS = 10_000


class Guestbook:
    """With no folder it keeps nothing. Any number of threads and processes may share a folder."""

    def __init__(
        self, out: Path | None, hidden: tuple[Path, ...], *, repeatable: bool, secret_spent: bool
    ) -> None:
        self._run = _opened(out) if out else None
        self._hidden = (*hidden, self._run.path) if self._run else hidden
        self._repeatable, self._secret_spent = repeatable, secret_spent
        self._claiming = threading.Lock()
        self._scratch = tempfile.TemporaryDirectory(prefix="aer-guests-")
        self._next_trials: dict[str, int] = {}
        self._arms: set[Arm] = set()

    def seat(self, job: Job) -> Guest:
        """As the first trial of its task that nobody has begun.

        The clock stops between calls, since that time may be a trainer's or a provider's, and not the agent's.
        """
        job, task, arm, run = replace(job, hidden=self._hidden), job.task, job.arm, self._run
        if not run:
            work = Path(tempfile.mkdtemp(dir=self._scratch.name))
            leave = partial(shutil.rmtree, work, ignore_errors=True)
            return Guest(self._claim(job), work, lambda _: None, is_timed=False, leave=leave)
        if arm not in self._arms:
            self._enrol(run, arm, task)
        job = self._claim(job)
        work, leave = run.work_folder(job.id), partial(_release, run, job.id)
        return Guest(job, work, partial(_keep, run, task, work), is_timed=False, leave=leave)

    def write_table(self) -> None:
        """Brings `run.json`, `results.csv` and `verdicts.json` up to the episodes that have ended."""
        if not (self._run and self._arms):
            return
        with _turn(self._run):
            record = read_run(self._run.path)
            if not record.episodes:
                return
            tasks = tuple(dict.fromkeys(episode.task for episode in record.episodes))
            trials = 1 + max(episode.trial for episode in record.episodes)
            study = replace(record.card.study, count=len(tasks), task_ids=tasks, trials=trials)
            write_durably(self._run.path / CARD, stored.dump(replace(record.card, study=study)))
            bring_up_to_date(read_run(self._run.path))

    def close(self) -> None:
        self.write_table()
        self._scratch.cleanup()

    def _enrol(self, run: RunFolder, arm: Arm, task: Task) -> None:
        with _turn(run):
            if (run.path / CARD).is_file():
                card = read_run_card(run.path)
            else:
                study = Study(name=_NAME, suite=None, count=1, task_ids=(task.card.id,), arms=())
                card = RunCard(version("aerbench"), study, None, self._repeatable, self._secret_spent)
            known = next((each for each in card.study.arms if each.name == arm.name), None)
            if known is None:
                study = replace(card.study, arms=(*card.study.arms, arm.shareable))
                write_durably(run.path / CARD, stored.dump(replace(card, study=study)))
            elif known != arm.shareable:
                change = next(differences(vars(known), vars(arm.shareable)))
                raise InputError(
                    f"{run.path} holds a different run: {change}. Choose another folder for `out`."
                )
            (run.path / EPISODES).mkdir(exist_ok=True)
        self._arms.add(arm)

    def _claim(self, first: Job) -> Job:
        """The trial seeds an environment's noise, so it is counted with no folder too."""
        with self._claiming:
            if len(self._next_trials) > _REMEMBERED_TASKS:
                self._next_trials.clear()
            trials = (replace(first, trial=trial) for trial in count(self._next_trials.get(first.id, 0)))
            job = next(each for each in trials if not self._run or _takes(self._run, each.id))
            self._next_trials[first.id] = job.trial + 1
        return job


def secret_of(out: Path) -> str:
    """Drawn once and kept, so that other processes and later runs on this folder meet the same tasks."""
    path = (run := _opened(out)).private / _SECRET
    with _turn(run):
        if not path.exists():
            write_durably(path, fresh_secret().encode())
    return path.read_text()


def _opened(out: Path) -> RunFolder:
    run = RunFolder(out.resolve())
    if (run.path / CARD).is_file():
        is_free = read_run_card(run.path).study.name == _NAME and not (run.path / REVEALED).exists()
    else:
        ours = (run.private, run.path / f".{CARD}.draft", run.path / CARD, run.path / EPISODES)
        is_free = not run.path.exists() or (run.path.is_dir() and set(run.path.iterdir()) <= set(ours))
    if not is_free:
        raise InputError(f"{out} already holds something else. Choose a new or empty folder for `out`.")
    run.path.mkdir(parents=True, exist_ok=True)
    run.private.mkdir(mode=0o700, exist_ok=True)
    return run


def _takes(run: RunFolder, episode: str) -> bool:
    """Only one thread of one process can make the mark. It stays until the guest has left."""
    mark = run.private / "begun" / episode
    mark.parent.mkdir(exist_ok=True)
    with suppress(FileExistsError):
        mark.touch(exist_ok=False)
        if not (run.path / EPISODES / episode).exists():
            return True
        mark.unlink()
    return False


def _keep(run: RunFolder, task: Task, work: Path, episode: Episode) -> None:
    with _turn(run):
        if not (run.tasks / task.card.id).exists():
            task.save(run.tasks)
        for stale in (RESULTS, VERDICTS):
            (run.path / stale).unlink(missing_ok=True)
        run.add(episode, work)


def _release(run: RunFolder, episode: str) -> None:
    """A rollout that was dropped leaves nothing."""
    with suppress(FileNotFoundError):
        shutil.rmtree(run.work_folder(episode), ignore_errors=True)
        (run.private / "begun" / episode).unlink()


@contextmanager
def _turn(run: RunFolder) -> Iterator[None]:
    with (run.private / "turn").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
