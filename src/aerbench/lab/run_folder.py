"""A run's folder. One driver at a time writes it, and all of it but `private/` may be shared."""

import fcntl
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from aerbench.core import stored
from aerbench.core.errors import InputError
from aerbench.core.files import sync_tree, write_durably
from aerbench.core.task import is_task
from aerbench.lab.checkpoint import drop_checkpoint
from aerbench.lab.job import Episode
from aerbench.lab.records import CARD, EPISODE, EPISODES, LEDGER, PRIVATE, REVEALED, RunCard, read_run_card
from aerbench.lab.results_table import RESULTS
from aerbench.lab.study import differences

_DIFFERENCES_SHOWN = 5


def task_folder(run: Path, task: str) -> Path:
    half = PRIVATE if (run / PRIVATE / "tasks").is_dir() or not (run / REVEALED).is_dir() else REVEALED
    return run / half / "tasks" / task


def answers_under(root: Path) -> Iterator[Path]:
    """The folders of tasks and of earlier runs, anywhere under `root`, that may hold an answer."""
    for place, folders, files in os.walk(root):
        if PRIVATE in folders and (CARD in files or is_task(Path(place))):
            for name in {PRIVATE, EPISODES, REVEALED} & set(folders):
                folders.remove(name)
                yield Path(place, name)


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.private = path / PRIVATE
        self.tasks = self.private / "tasks"
        self._secret = self.private / "secret"
        self._work = self.private / "work"

    @contextmanager
    def locked(self) -> Iterator[None]:
        if not (self.path / CARD).is_file() and self._holds_something_else():
            raise InputError(f"{self.path} already holds something. Choose a new or empty folder for --out.")
        self.path.mkdir(parents=True, exist_ok=True)
        self.private.mkdir(mode=0o700, exist_ok=True)
        with (self.private / "lock").open("w") as lock:
            try:
                # Unlike flock, this lock isn't passed on to the workers, so it ends with the driver.
                fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except (BlockingIOError, PermissionError):
                raise InputError(f"another aer is working in {self.path}. Wait for it, or end it.") from None
            yield

    def _holds_something_else(self) -> bool:
        """A driver that was killed as it began may have left `private/` alone, with nothing of worth in it."""
        if not self.path.is_dir():
            return self.path.exists()
        found = {str(path.relative_to(self.path)) for path in (*self.path.iterdir(), *self.private.glob("*"))}
        ours = {
            PRIVATE,
            f".{CARD}.draft",
            *(f"{PRIVATE}/{name}" for name in ("lock", "secret", ".secret.draft")),
        }
        return not found <= ours

    @property
    def secret(self) -> str | None:
        """That of a run which has begun."""
        if not (self._secret.is_file() and (self.path / CARD).is_file()):
            return None
        return self._secret.read_bytes().decode(errors="surrogateescape")

    def begin(self, card: RunCard, secret: str | None) -> RunCard:
        """Starts the run, or checks that it is the one already here."""
        if (self.path / REVEALED).exists():
            raise InputError(f"{self.path} was revealed, which closed it. Choose another folder for --out.")
        if not (self.path / CARD).is_file():
            if secret is not None:
                write_durably(self._secret, secret.encode(errors="surrogateescape"))
            write_durably(self.path / CARD, stored.dump(card))
        old = read_run_card(self.path)
        pair = (json.loads(stored.dump(each)) for each in (old, replace(card, secret_spent=old.secret_spent)))
        if changes := [text.removeprefix("study.") for text in differences(*pair)]:
            raise InputError(
                f"{self.path} holds a different run: {'; '.join(changes[:_DIFFERENCES_SHOWN])}. "
                "Give the first command again to resume it, or choose another folder for --out."
            )
        (self.path / EPISODES).mkdir(exist_ok=True)
        return old

    def work_folder(self, episode: str) -> Path:
        """Where an episode is written while it runs. It outlives a crash, with the episode's checkpoint."""
        folder = self._work / episode
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def add(self, episode: Episode, work: Path) -> None:
        """The episode's folder appears whole or not at all. One with no score keeps its checkpoint."""
        draft, place = work, self.path / EPISODES / episode.id
        if not episode.scores:
            draft = self.work_folder(f"{episode.id}-unscored")
            if (work / LEDGER).exists():
                shutil.copy(work / LEDGER, draft)
        (draft / EPISODE).write_bytes(stored.dump(episode))
        sync_tree(draft)
        drop_checkpoint(draft)
        shutil.rmtree(place, ignore_errors=True)
        draft.rename(place)

    def discard_if_unused(self) -> None:
        """So that a command that was refused before anything was spent can be mended and typed again."""
        if not any((self.path / EPISODES).iterdir()) and not (self.private / "spending").exists():
            for name in (CARD, RESULTS):
                (self.path / name).unlink(missing_ok=True)
            (self.path / EPISODES).rmdir()
            shutil.rmtree(self.private)
