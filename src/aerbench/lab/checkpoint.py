"""Lets a long episode that was killed go on: its workspace, its agent's state, its budget and its ledger."""

import io
import os
import tarfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from aerbench.core import stored
from aerbench.core.budget import Spent
from aerbench.core.errors import BenchError
from aerbench.core.files import Files, TreeLimits, is_native, write_durably
from aerbench.core.ledger import to_json
from aerbench.core.sandbox import Sandbox
from aerbench.core.session import Session

_FILE = "checkpoint"
_SCRATCH = ".aer-checkpoint"
_ARCHIVE = "workspace.tar"
_MAX_BYTES = 200 * 2**20
_TAR_SECONDS = 120


@dataclass(frozen=True)
class Mark:
    spent: Spent
    ledger_bytes: int
    state: str
    """The agent's, as JSON."""


@dataclass(frozen=True)
class Checkpoint:
    mark: Mark
    archive: bytes

    def restore(self, workspace: Sandbox) -> None:
        workspace.write({f"{_SCRATCH}/{_ARCHIVE}": self.archive})
        result = workspace.exec(f"tar -xf {_SCRATCH}/{_ARCHIVE} && rm -r {_SCRATCH}", seconds=_TAR_SECONDS)
        if result.status:
            raise BenchError(f"the workspace couldn't be restored from its checkpoint: {result.last_words}")


def last_checkpoint(folder: Path) -> Checkpoint | None:
    if not (folder / _FILE).is_file():
        return None
    mark, _, archive = (folder / _FILE).read_bytes().partition(b"\0")
    return Checkpoint(stored.load(Mark, mark, name=str(folder / _FILE)), archive)


def write_checkpoint(
    folder: Path, spent: Spent, ledger_bytes: int, workspace: Files, state: object = None
) -> None:
    """One on these files. With no `state`, the agent starts afresh."""
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        for name, data in workspace.items():
            member = tarfile.TarInfo(name)
            member.size, member.mode = len(data), 0o755 if is_native(data) else 0o644
            tar.addfile(member, io.BytesIO(data))
    _write(folder, Mark(spent, ledger_bytes, to_json(state).decode()), archive.getvalue())


def _write(folder: Path, mark: Mark, archive: bytes) -> None:
    write_durably(folder / _FILE, stored.dump(mark) + b"\0" + archive)


def drop_checkpoint(folder: Path) -> None:
    (folder / _FILE).unlink(missing_ok=True)


class Checkpointer:
    """Keeps at most one checkpoint in each interval, so that quick turns pay nothing, or else one `always`."""

    def __init__(
        self, folder: Path, workspace: Sandbox, commands: tuple[str, ...], *, always: bool = False
    ) -> None:
        self._folder = folder
        self._workspace = workspace
        self._excluded = " ".join(f"--exclude=./{name}" for name in (*commands, _SCRATCH))
        self._interval = 0 if always else float(os.environ.get("AER_CHECKPOINT_SECONDS", 30))
        self._last = time.monotonic()

    def keep(self, session: Session, state: Callable[[], object]) -> bool:
        """False where one was due, and couldn't be kept."""
        started = time.monotonic()
        if started - self._last < self._interval:
            return True
        pack = f"mkdir -p {_SCRATCH} && tar --ignore-failed-read -cf {_SCRATCH}/{_ARCHIVE} {self._excluded} ."
        # Status 1 is a file that a background process changed as it was read.
        packed = self._workspace.exec(pack, seconds=_TAR_SECONDS).status <= 1
        files = self._workspace.read(
            _SCRATCH, TreeLimits(file_bytes=_MAX_BYTES, total_bytes=_MAX_BYTES)
        ).files
        self._workspace.exec(f"rm -rf {_SCRATCH}", seconds=_TAR_SECONDS)
        if is_kept := packed and _ARCHIVE in files:
            mark = Mark(*session.position(), to_json(state()).decode())
            _write(self._folder, mark, files[_ARCHIVE])
        else:
            session.note("the workspace wasn't kept in a checkpoint: it is too large, or can't be written to")
        self._last = time.monotonic()
        session.meter.excuse(self._last - started)
        return is_kept
