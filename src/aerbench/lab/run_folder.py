"""A run's folder. One driver at a time writes it, and all of it but `private/` may be shared."""

import fcntl
import json
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

from aerbench.core import stored
from aerbench.core.command_text import named_files_digest
from aerbench.core.errors import InputError
from aerbench.core.files import sync_tree, write_durably
from aerbench.core.task import FORGE, is_task
from aerbench.lab.checkpoint import drop_checkpoint
from aerbench.lab.job import Episode
from aerbench.lab.records import (
    CARD,
    EPISODE,
    EPISODES,
    EVOLUTION,
    LEDGER,
    PRIVATE,
    REVEALED,
    RunCard,
    each_episode,
    read_episode,
    read_run_card,
)
from aerbench.lab.results_table import RESULTS
from aerbench.lab.study import Arm, differences

_DIFFERENCES_SHOWN = 5
_COMMANDS = "commands.json"


@dataclass(frozen=True)
class _Commands:
    commands: Mapping[str, str]
    """By arm."""
    files: Mapping[str, str] = field(default_factory=dict)
    """A digest of those that each names."""


def task_folder(run: Path, task: str) -> Path:
    half = PRIVATE if (run / PRIVATE / "tasks").is_dir() or not (run / REVEALED).is_dir() else REVEALED
    return run / half / "tasks" / task


def answers_under(root: Path) -> Iterator[Path]:
    """The folders of tasks and of earlier runs, anywhere under `root`, that may hold an answer."""
    for place, folders, files in os.walk(root):
        is_forged = FORGE in folders and Path(place, FORGE, "lock").is_file()
        if is_forged or (
            PRIVATE in folders and (CARD in files or EVOLUTION in files or is_task(Path(place)))
        ):
            for name in {PRIVATE, EPISODES, REVEALED, FORGE} & set(folders):
                folders.remove(name)
                yield Path(place, name)


@contextmanager
def sole_use(own: Path) -> Iterator[None]:
    """Of the folder that holds `own`."""
    with (own / "lock").open("w") as lock:
        try:
            # Unlike flock, this lock isn't passed on to the workers, so it ends with the driver.
            fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            raise InputError(f"another aer is working in {own.parent}. Wait for it, or end it.") from None
        yield


def seal(episode: Episode, work: Path) -> None:
    """Writes the episode's last file. From then on no kill can make it run again."""
    sync_tree(work)
    write_durably(work / EPISODE, stored.dump(episode))


def _changes(old: RunCard, new: RunCard, episodes: Iterable[Episode]) -> list[str]:
    """An arm that has no finished episode may change, so that a mistyped one can be mended."""
    arms, bound = new.study.arms, {episode.arm for episode in episodes if episode.scores}
    if len(arms) == len(old.study.arms):
        arms = tuple(now if was.name in bound else was for was, now in zip(old.study.arms, arms, strict=True))
    pair = (
        json.loads(stored.dump(each)) for each in (old, replace(new, study=replace(new.study, arms=arms)))
    )
    return [text.removeprefix("study.") for text in differences(*pair)]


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
        with sole_use(self.private):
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

    @property
    def name_on_workers(self) -> str:
        """Random, so that no other run on the same tasks takes over the episodes that this one left on a cluster."""
        path = self.private / "cluster"
        with suppress(FileNotFoundError, ValueError):
            return uuid.UUID(path.read_text()).hex
        write_durably(path, uuid.uuid4().hex.encode())
        return path.read_text()

    def begin(self, card: RunCard, secret: str | None, arms: Sequence[Arm]) -> RunCard:
        """Starts the run, or checks that it is the one already here. `arms` have their commands in full."""
        if (self.path / REVEALED).exists():
            raise InputError(f"{self.path} was revealed, which closed it. Choose another folder for --out.")
        if (self.path / CARD).is_file():
            card = self._resume(card)
        else:
            if secret is not None:
                write_durably(self._secret, secret.encode(errors="surrogateescape"))
            write_durably(self.path / CARD, stored.dump(card))
        if commands := {arm.name: arm.command for arm in arms if arm.command}:
            files = {arm.name: named_files_digest(arm.command, arm.mounts) for arm in arms if arm.command}
            self._require_unedited(files)
            write_durably(self.private / _COMMANDS, stored.dump(_Commands(commands, files)))
        (self.path / EPISODES).mkdir(exist_ok=True)
        return card

    def _require_unedited(self, files: Mapping[str, str]) -> None:
        path = self.private / _COMMANDS
        before = stored.read(_Commands, path).files if path.is_file() else {}
        edited = {arm for arm, digest in before.items() if files.get(arm, digest) != digest}
        for episode in each_episode(self.path) if edited else ():
            if episode.scores and episode.arm in edited:
                raise InputError(
                    f"a file that the command of {episode.arm!r} names has changed since {self.path} began, so its "
                    "episodes would be of two agents. Restore it and its mount, or choose another folder for --out."
                )

    def _resume(self, card: RunCard) -> RunCard:
        old = read_run_card(self.path)
        card = replace(card, secret_spent=old.secret_spent)
        if card != old and (changes := _changes(old, card, chain(each_episode(self.path), self._sealed()))):
            kept = f" Its arms' commands are in {self.private / _COMMANDS}."
            raise InputError(
                f"{self.path} holds a different run: {'; '.join(changes[:_DIFFERENCES_SHOWN])}. "
                "Give the first command again to resume it, or choose another folder for --out."
                + kept
                * any(".command " in change for change in changes)
            )
        self.publish_sealed()
        if card != old:
            mended = {arm.name for arm in old.study.arms if arm not in card.study.arms}
            for episode in (each for each in each_episode(self.path) if each.arm in mended):
                shutil.rmtree(self.path / EPISODES / episode.id)
            write_durably(self.path / CARD, stored.dump(card))
        return card

    def publish_sealed(self) -> None:
        for episode in list(self._sealed()):
            self._publish(episode, self._work / episode.id)

    def _sealed(self) -> Iterator[Episode]:
        """Those that were graded, and that a kill kept from being published."""
        for path in self._work.glob(f"*/{EPISODE}"):
            with suppress(InputError):
                episode = stored.load(Episode, path.read_bytes(), name=str(path))
                if episode.scores and episode.id == path.parent.name:
                    yield episode

    def has_score(self, episode: str) -> bool:
        found = read_episode(self.path, episode)
        return bool(found and found.scores)

    def work_folder(self, episode: str) -> Path:
        """Where an episode is written while it runs. It outlives a crash, with the episode's checkpoint."""
        folder = self._work / episode
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def add(self, episode: Episode, work: Path) -> None:
        """The episode's folder appears whole or not at all. One with no score keeps its checkpoint."""
        draft = work
        if not episode.scores:
            draft = self.work_folder(f"{episode.id}-unscored")
            if (work / LEDGER).exists():
                shutil.copy(work / LEDGER, draft)
        if not (episode.scores and (draft / EPISODE).exists()):
            seal(episode, draft)
        self._publish(episode, draft)

    def _publish(self, episode: Episode, draft: Path) -> None:
        place = self.path / EPISODES / episode.id
        drop_checkpoint(draft)
        shutil.rmtree(place, ignore_errors=True)
        draft.rename(place)

    def discard_if_unused(self) -> None:
        """So that a command that was refused before anything was spent can be mended and typed again."""
        with os.scandir(self.path / EPISODES) as episodes:
            is_empty = not any(episodes)
        if is_empty and not (self.private / "spending").exists():
            for name in (CARD, RESULTS):
                (self.path / name).unlink(missing_ok=True)
            (self.path / EPISODES).rmdir()
            shutil.rmtree(self.private)
