"""`aer replay`."""

from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path

from aerbench.core.errors import InputError
from aerbench.core.ledger import to_json
from aerbench.core.machine import cores
from aerbench.core.task import read_card
from aerbench.lab.derived_files import first_stale
from aerbench.lab.pool import Threads
from aerbench.lab.progress import Progress, unseen
from aerbench.lab.records import RunRecord, read_run
from aerbench.lab.replay import replay_episode
from aerbench.lab.run_folder import task_folder
from aerbench.lab.steps import steps_of


@dataclass(frozen=True)
class Replayed:
    ok: bool
    episodes: int
    unscored: int
    """Episodes that have no score, and so nothing to check."""
    not_run: int
    """Episodes of the study that the folder doesn't hold."""
    difference: str | None


def replay(
    run: str | PathLike[str], *, steps: str | PathLike[str] | None = None, progress: Progress = unseen
) -> Replayed:
    """Verifies each ledger, repeats its actions and grades again. It stops at the first difference."""
    record = read_run(Path(run))
    episodes = record.episodes
    if episodes and not task_folder(record.folder, episodes[0].task).is_dir():
        raise InputError(
            f"{run} has no tasks to replay on. Its owner can `aer reveal` the original, and share it again."
        )
    if steps is not None:
        _require_steps(record, Path(steps))
    results = Threads(cores()).map(partial(replay_episode, record.folder), episodes)
    difference = next(filter(None, progress(results, len(episodes), "Replaying episodes")), None)
    difference = difference or _stale_summary(record)
    if steps is not None and not difference:
        with Path(steps).open("xb") as file:
            rows = (row for episode in episodes if episode.scores for row in steps_of(record, episode))
            file.writelines(to_json(row) + b"\n" for row in rows)
    unscored = sum(not episode.scores for episode in episodes)
    return Replayed(not difference, len(episodes), unscored, record.planned - len(episodes), difference)


def _require_steps(record: RunRecord, path: Path) -> None:
    if path.exists() or not path.parent.is_dir():
        raise InputError(f"--steps needs a new file in a folder that exists, which {path} isn't.")
    if any(
        read_card(task_folder(record.folder, task)).suite != "worlds"
        for task in {e.task for e in record.episodes}
    ):
        raise InputError("--steps is for worlds, and this run has other tasks. Leave it out.")


def _stale_summary(record: RunRecord) -> str | None:
    stale = first_stale(record)
    remedy = "`aer reveal` on the original run" if record.is_revealed else "Resuming the run"
    return f"{stale} doesn't match the episodes. {remedy} writes it again." if stale else None
