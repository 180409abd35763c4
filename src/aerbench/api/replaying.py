"""`aer replay`."""

from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path

from aerbench.core.errors import InputError
from aerbench.core.machine import cores
from aerbench.lab.pool import Threads
from aerbench.lab.progress import Progress, unseen
from aerbench.lab.records import RunRecord, read_run
from aerbench.lab.replay import replay_episode
from aerbench.lab.results_table import RESULTS, results_table
from aerbench.lab.run_folder import task_folder
from aerbench.lab.verdicts_file import VERDICTS, follows_from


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
    """A run that was killed may have neither file."""
    table, verdicts = record.folder / RESULTS, record.folder / VERDICTS
    if table.exists() and table.read_bytes() != results_table(record.episodes):
        stale = table
    elif verdicts.exists() and not follows_from(verdicts.read_bytes(), record):
        stale = verdicts
    else:
        return None
    return f"{stale} doesn't match the episodes. Resuming the run writes it again."
