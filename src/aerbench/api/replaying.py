"""`aer replay`."""

from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path

from aerbench.core.errors import InputError
from aerbench.core.machine import cores
from aerbench.lab.derived_files import first_stale
from aerbench.lab.pool import Threads
from aerbench.lab.progress import Progress, unseen
from aerbench.lab.records import RunRecord, read_run
from aerbench.lab.replay import replay_episode
from aerbench.lab.run_folder import task_folder


@dataclass(frozen=True)
class Replayed:
    ok: bool
    episodes: int
    unscored: int
    """Episodes that have no score, and so nothing to check."""
    not_run: int
    """Episodes of the study that the folder doesn't hold."""
    difference: str | None


def replay(run: str | PathLike[str], *, progress: Progress = unseen) -> Replayed:
    """Verifies each ledger, repeats its actions and grades again. It stops at the first difference."""
    record = read_run(Path(run))
    episodes = record.episodes
    if episodes and not task_folder(record.folder, episodes[0].task).is_dir():
        raise InputError(f"{run} has no tasks to replay on. It needs its private/ folder, or `aer reveal`.")
    results = Threads(cores()).map(partial(replay_episode, record.folder), episodes)
    difference = next(filter(None, progress(results, len(episodes), "Replaying episodes")), None)
    difference = difference or _stale_summary(record)
    unscored = sum(not episode.scores for episode in episodes)
    return Replayed(
        not difference, len(episodes), unscored, record.card.study.size - len(episodes), difference
    )


def _stale_summary(record: RunRecord) -> str | None:
    stale = first_stale(record)
    remedy = "`aer reveal` on the original run" if record.is_revealed else "Resuming the run"
    return f"{stale} doesn't match the episodes. {remedy} writes it again." if stale else None
