"""A run's folder. Only the driver writes it, and all of it but `private/` may be shared."""

import csv
import os
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from aerbench.core import stored
from aerbench.core.errors import InputError
from aerbench.core.task import is_task
from aerbench.lab.episode import Episode

_CARD = "run.json"
_TASKS = "private/tasks"
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


@dataclass(frozen=True)
class RunCard:
    version: str
    arms: tuple[str, ...]
    trials: int
    secret_fingerprint: str | None
    """Commits to the secret without revealing it. None for tasks that were read from a folder."""
    repeatable: bool
    """The secret or the tasks were given, so somebody may have seen these tasks before."""


def task_folder(run: Path, task: str) -> Path:
    return run / _TASKS / task


def answers_under(root: Path) -> Iterator[Path]:
    """The folders of tasks and of earlier runs, anywhere under `root`, that may hold an answer."""
    for place, folders, files in os.walk(root):
        if "private" in folders and (_CARD in files or is_task(Path(place))):
            for name in {"private", "episodes"} & set(folders):
                folders.remove(name)
                yield Path(place, name)


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.private = path / "private"
        self.tasks = path / _TASKS
        self.results = path / "results.csv"
        if path.exists() and (not path.is_dir() or any(path.iterdir())):
            raise InputError(f"{path} already holds something. Choose a new or empty folder for --out.")

    def create(self, card: RunCard, secret: str | None) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        self.private.mkdir(mode=0o700)
        (self.path / "episodes").mkdir()
        (self.path / _CARD).write_bytes(stored.dump(card))
        if secret is not None:
            (self.private / "secret").write_text(secret, encoding="utf-8", errors="surrogateescape")

    def add(self, episode: Episode, output: Path) -> None:
        """The episode's folder appears whole or not at all."""
        draft = self.private / f"episode-{episode.id}"
        shutil.move(output, draft)
        (draft / "episode.json").write_bytes(stored.dump(episode))
        shutil.copymode(self.path / "episodes", draft)
        draft.rename(self.path / "episodes" / episode.id)

    def discard_if_empty(self) -> None:
        """So that a command that failed before any episode ended can be mended and typed again."""
        episodes = self.path / "episodes"
        if episodes.is_dir() and not any(episodes.iterdir()):
            episodes.rmdir()
            shutil.rmtree(self.private)
            for name in (_CARD, self.results.name):
                (self.path / name).unlink(missing_ok=True)

    def write_results(self, episodes: Sequence[Episode], score_names: Sequence[str]) -> None:
        """An empty cell is "not measured"."""
        measures = list(dict.fromkeys(name for e in episodes if e.scores for name in e.scores.measures))
        columns = ["episode", "task", "arm", "trial", "outcome", "score", *score_names]
        columns += ["actions", "tokens", "seconds", "cpu_seconds", "solved", *measures]
        with self.results.open("w", newline="", encoding="utf-8") as file:
            table = csv.DictWriter(file, columns, lineterminator="\n")
            table.writeheader()
            table.writerows({name: _as_text(cell) for name, cell in _row(e).items()} for e in episodes)


def _row(episode: Episode) -> dict[str, object]:
    row: dict[str, object] = {"episode": episode.id, "task": episode.task, "arm": episode.arm}
    row |= {"trial": episode.trial, "outcome": episode.outcome}
    if episode.spent:
        row |= vars(episode.spent)
    if scores := episode.scores:
        row |= {"score": scores.score, **scores.scores, "solved": int(scores.solved), **scores.measures}
    return row


def _as_text(cell: object) -> object:
    """Keeps a spreadsheet from running a cell as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
