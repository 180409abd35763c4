"""The contract that every sandbox keeps."""

import re
import socket
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Protocol

from aerbench.core.environment import Observation
from aerbench.core.files import Files, Tree, TreeLimits

_ERROR = re.compile(r"\berror\b|undefined reference")
WORKSPACE = "/workspace"

Limit = Literal["time", "cpu", "memory", "disk"]


@dataclass(frozen=True)
class Limits:
    """For all of a sandbox's processes together, except where a name says otherwise."""

    memory_bytes: int = 4 * 2**30
    processes: int = 256
    file_bytes: int = 256 * 2**20
    disk_bytes: int = 2**30
    output_bytes: int = 64 * 2**10
    """Kept of each stream of each command: half from its head and half from its tail."""


@dataclass(frozen=True)
class View:
    """What a sandbox shows besides the system's programs, Python and its own empty workspace."""

    commands: tuple[str, ...] = ()
    """Programs in the workspace that pass their call to the exposed handler. They can't be changed."""
    fixed: Files = field(default_factory=dict)
    """Read-only, executable files, by their path in the workspace. Their folders are read-only too."""
    sealed: tuple[str, ...] = ()
    """Those of the fixed files that can be run and not read, even by their own process. Bubblewrap only."""
    mounts: tuple[Path, ...] = ()
    """Host paths, shown read-only at the same path."""
    hidden: tuple[Path, ...] = ()
    """Host folders that stay empty even where a mount or a system folder holds them."""
    withheld: tuple[Path, ...] = ()
    """The host's programs and folders that are empty, unless a mount names them. Real paths."""
    environment: Mapping[str, str] = field(default_factory=dict)
    """Variables for every command, on top of the sandbox's own few."""
    port: int | None = None
    """A port, from 1024 up, on the sandbox's own 127.0.0.1. Its connections arrive at `Sandbox.listener`."""


@dataclass(frozen=True)
class Start:
    """How a program starts, besides its arguments."""

    stdin: bytes = b""
    """Given as a file. Without any, it is /dev/null."""
    environment: Mapping[str, str] = field(default_factory=dict)
    """On top of the sandbox's own."""
    folder: str = ""
    """Its current folder, within the workspace. The run's files go there, and only what is there comes back."""


@dataclass(frozen=True)
class Result:
    status: int
    """The exit status, or 128 plus the signal that ended the command."""
    stdout: bytes
    stderr: bytes
    seconds: float
    stopped: Limit | None = None
    """The limit for which the sandbox ended the command, if it did."""
    files: Files = field(default_factory=dict)
    """After `run`: every regular file that it left in the workspace, without the fixed ones."""

    @property
    def last_words(self) -> str:
        """The last line of `stderr`, shortened."""
        return self.stderr.decode(errors="backslashreplace").strip().rpartition("\n")[2][:200]

    @property
    def build_error(self) -> str:
        """A compiler's last line is a caret or a count, so this is the first that tells of an error."""
        lines = self.stderr.decode(errors="backslashreplace").splitlines()
        return next((line.strip()[:200] for line in lines if _ERROR.search(line)), self.last_words)


@dataclass(frozen=True)
class Request:
    """A call of one of the view's commands."""

    command: str
    args: tuple[str, ...]
    files: Files
    """Each argument that names a regular file, with that file's contents."""


Handler = Callable[[Request], Observation]
"""The files of its observation are written back, each under the argument that names it."""

WallLimit = float | Callable[[], float]
"""Seconds, or a function that gives the seconds left and is asked again when they have passed."""


class Sandbox(Protocol):
    """A workspace with no network, no capabilities and nothing private in view."""

    def exec(self, command: str, *, seconds: WallLimit, cpu_seconds: float | None = None) -> Result:
        """Runs a shell line in the workspace, and returns when the shell does.

        Files and background processes stay for the next command. Past a limit every process ends, and the
        output so far is kept. A command that can't be started is a result, not an exception.
        """

    def run(self, argv: Sequence[str], files: Files, *, seconds: float, start: Start = Start()) -> Result:
        """Runs a program in a workspace that holds only `files`. Nothing of it lasts to the next run."""

    def expose(self, handler: Handler) -> None:
        """Serves the view's commands, one call at a time, from another thread.

        An exception in the handler ends the running command and is raised from `exec` or `run`.
        """

    def listener(self) -> socket.socket:
        """The socket that listens on the view's port, which may be a Unix socket. The sandbox closes it."""

    def write(self, files: Files) -> None:
        """Puts files into the workspace, as the sandbox's user's own."""

    def read(self, folder: str, limits: TreeLimits = TreeLimits()) -> Tree:
        """Reads a folder of the workspace, without the view's own files.

        A missing one is empty; a link is not followed.
        """

    def cpu_seconds(self) -> float:
        """CPU time that the sandbox's processes, ended or not, have used so far."""

    def stop(self) -> None:
        """Ends every process, and keeps the files."""

    def close(self) -> None: ...
