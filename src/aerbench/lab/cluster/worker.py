"""What a worker does for a driver. `run` is a random name that a run's folder keeps through all its attempts."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from aerbench.core import stored
from aerbench.core.errors import BenchError, InputError, RunStopped
from aerbench.core.protocols import Done, Job
from aerbench.lab import job as jobs
from aerbench.lab.cluster.allowance import Allowance, Funds, Tally
from aerbench.lab.cluster.needs import Needs
from aerbench.lab.cluster.parcel import Parcel
from aerbench.lab.cluster.scratch import Scratch
from aerbench.lab.records import EPISODE
from aerbench.lab.run_folder import answers_under
from aerbench.lab.sites import run_in

_SECONDS_TO_BE_GREETED = 300


@dataclass(frozen=True)
class Welcome:
    held: Sequence[str]
    counted: Tally
    """What the driver of an earlier attempt is known to have written down."""


@dataclass(frozen=True)
class _Stay:
    scratch: Scratch
    allowance: Allowance
    hidden: tuple[Path, ...]


_STAYS: dict[str, _Stay] = {}
_VERDICTS: dict[str, InputError | None] = {}
"""By attempt: whether this worker is fit for it."""
_GREETED = threading.Condition()


def join(run: str, attempt: str, needs: Needs, funds: Funds) -> Welcome:
    try:
        needs.require()
        scratch = Scratch(run)
    except InputError as refusal:
        _decide(attempt, refusal)
        raise
    allowance = _STAYS[run].allowance if run in _STAYS else Allowance()
    allowance.grant(replace(funds, counted=allowance.funds.counted))
    mounts = {mount for arm in needs.arms for mount in arm.mounts}
    mounted = (folder.resolve() for mount in mounts for folder in answers_under(mount))
    _STAYS[run] = _Stay(scratch, allowance, (scratch.root, *mounted))
    _decide(attempt, None)
    return Welcome(scratch.held(), allowance.funds.counted)


def _decide(attempt: str, refusal: InputError | None) -> None:
    with _GREETED:
        _VERDICTS[attempt] = refusal
        _GREETED.notify_all()


def beat(run: str, funds: Funds, published: Sequence[str]) -> Tally | None:
    """None from a new process at an old address, which has yet to join."""
    if not (stay := _STAYS.get(run)):
        return None
    stay.allowance.grant(funds)
    stay.scratch.forget(published)
    return stay.allowance.tally


def clear(run: str) -> None:
    _STAYS[run].scratch.remove()


def once_checked(attempt: str, work: Callable[[Job], Done], job: Job) -> Done:
    """The scheduler may hand a job to a new worker before the driver has heard of it."""
    with _GREETED:
        if not _GREETED.wait_for(lambda: attempt in _VERDICTS, _SECONDS_TO_BE_GREETED):
            raise BenchError("it got a job, and the driver never checked it.")
    if refusal := _VERDICTS[attempt]:
        raise InputError(str(refusal))
    return work(job)


def play(run: str, job: jobs.Job) -> tuple[Parcel | RunStopped, Tally]:
    """An episode that was graded here before is sent as it is."""
    stay = _STAYS[run]
    with stay.scratch.folder_of(job.id) as folder:
        hidden = tuple(dict.fromkeys((*job.hidden, *stay.hidden)))
        ended = _sealed(folder) or run_in(stay.allowance, (replace(job, hidden=hidden), folder))[0]
        return ended if isinstance(ended, RunStopped) else Parcel.of(ended, folder), stay.allowance.tally


def _sealed(folder: Path) -> jobs.Episode | None:
    with suppress(FileNotFoundError, InputError):
        return stored.load(jobs.Episode, (folder / EPISODE).read_bytes(), name=EPISODE)
    return None
