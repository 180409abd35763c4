"""A worker's folder for one run. An episode stays there until the driver has published it."""

import fcntl
import os
import shutil
import stat
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from aerbench.core.errors import InputError

WORKERS_FOLDER: ContextVar[Path] = ContextVar("WORKERS_FOLDER")
"""The one that Dask gave this worker, and removes when it ends."""
_ABANDONED_SECONDS = 14 * 86400


class Scratch:
    def __init__(self, run: str) -> None:
        # Beside the worker's own, so that the one which takes its place finds what it left.
        self.root = WORKERS_FOLDER.get().resolve().parent / f"aerbench-{os.getuid()}"
        self._folder = self.root / run
        self.root.mkdir(mode=0o700, exist_ok=True)
        found = self.root.lstat()
        if found.st_uid != os.getuid() or not stat.S_ISDIR(found.st_mode) or found.st_mode & 0o077:
            raise InputError(
                f"{self.root} isn't this user's alone. Remove it, or give the worker another --local-directory."
            )
        for other in self.root.iterdir():
            with suppress(FileNotFoundError):
                if other != self._folder and time.time() - other.stat().st_mtime > _ABANDONED_SECONDS:
                    shutil.rmtree(other, ignore_errors=True)

    def held(self) -> list[str]:
        """The episodes that are finished here, or running, or were cut short."""
        return [path.name for path in self._folder.glob("*")]

    @contextmanager
    def folder_of(self, episode: str) -> Iterator[Path]:
        """Waits for whoever is running it still, for a driver that has since been killed."""
        folder = self._folder / episode
        folder.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield folder
        finally:
            os.close(descriptor)

    def forget(self, episodes: Iterable[str]) -> None:
        for episode in episodes:
            shutil.rmtree(self._folder / episode, ignore_errors=True)

    def remove(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
