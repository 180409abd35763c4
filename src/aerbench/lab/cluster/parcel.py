"""An episode's files on their way from a worker to the driver. An agent chose some of their names."""

import os
import shutil
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from aerbench.core.errors import BenchError
from aerbench.core.files import Files, TreeLimits, read_tree, write_tree
from aerbench.core.task import SUBMISSION
from aerbench.lab.checkpoint import drop_checkpoint
from aerbench.lab.job import Episode
from aerbench.lab.records import EPISODE, LEDGER

MOST_BYTES = 512 * 2**20
MOST_FILES = 100_000
_NAME_BYTES, _PATH_BYTES = 255, 2048


@dataclass(frozen=True)
class Parcel:
    episode: Episode
    files: Files = field(default_factory=dict)

    @classmethod
    def of(cls, episode: Episode, folder: Path) -> "Parcel":
        """One with no score sends its ledger alone, and keeps its checkpoint."""
        if not episode.scores:
            ledger = folder / LEDGER
            fits = ledger.is_file() and ledger.stat().st_size <= MOST_BYTES
            return cls(episode, {LEDGER: ledger.read_bytes()} if fits else {})
        drop_checkpoint(folder)
        tree = read_tree(folder, TreeLimits(MOST_FILES, 64, _PATH_BYTES, MOST_BYTES, MOST_BYTES))
        if tree.problems:
            return cls(failed(episode, f"its files can't leave the worker: {tree.problems[0]}"))
        return cls(episode, {name: data for name, data in tree.files.items() if name != EPISODE})

    def unpack(self, folder: Path) -> Episode:
        """In place of all that the folder holds, so a second delivery changes nothing."""
        shutil.rmtree(folder)
        folder.mkdir()
        try:
            require_plain(self.files)
            if len(self.files) > MOST_FILES or sum(map(len, self.files.values())) > MOST_BYTES:
                raise BenchError(f"a worker sent more than {MOST_FILES:,} files or {MOST_BYTES:,} bytes")
        except BenchError as error:
            return failed(self.episode, str(error))
        write_tree(folder, {name: data for name, data in self.files.items() if name != EPISODE})
        if self.episode.scores:
            (folder / SUBMISSION).mkdir(exist_ok=True)
        return self.episode


def failed(episode: Episode, error: str) -> Episode:
    return replace(episode, outcome="bench_error", scores=None, error=error, ledger_hash=None, sandbox=None)


def require_plain(names: Iterable[str]) -> None:
    """That each names a file of its own inside a folder."""
    every = set(names)
    for name in every:
        parts = os.fsencode(name).split(b"/")
        if (
            len(os.fsencode(name)) > _PATH_BYTES
            or any(part in (b"", b".", b"..") or b"\0" in part or len(part) > _NAME_BYTES for part in parts)
            or any(str(parent) in every for parent in PurePosixPath(name).parents)
        ):
            raise BenchError(f"a worker sent a file with the name {name[:100]!a}, which isn't a plain path")
