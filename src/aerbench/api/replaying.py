"""`aer replay`."""

import os
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path

from aerbench.core.errors import InputError
from aerbench.lab.pool import Threads
from aerbench.lab.progress import Progress, unseen
from aerbench.lab.records import read_run
from aerbench.lab.replay import replay_episode
from aerbench.lab.results_table import RESULTS, results_table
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
    episodes, table = record.episodes, record.folder / RESULTS
    if episodes and not task_folder(record.folder, episodes[0].task).is_dir():
        raise InputError(f"{run} has no tasks to replay on. It needs its private/ folder, or `aer reveal`.")
    results = Threads(len(os.sched_getaffinity(0))).map(partial(replay_episode, record.folder), episodes)
    difference = next(filter(None, progress(results, len(episodes), "Replaying episodes")), None)
    if not difference and table.exists() and table.read_bytes() != results_table(episodes):
        difference = f"{table} doesn't match the episodes. Resuming the run writes it again."
    unscored, not_run = (
        sum(not episode.scores for episode in episodes),
        record.card.study.size - len(episodes),
    )
    return Replayed(not difference, len(episodes), unscored, not_run, difference)
