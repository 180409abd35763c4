"""Which of the host's files a sandbox shows, and which it masks.

Everything is shown at its real path, and each link on the way to it is made again. So a folder has one
place to be masked, by whatever path it was named.
"""

import os
import site
import stat
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from aerbench.core.errors import InputError
from aerbench.core.sandbox import WORKSPACE, View

OWN = Path("/aer")
"""The sandbox's own programs."""
MAX_PIECES = 500
MAX_COPIED_BYTES = 64 * 2**20

_PACKAGE = Path(__file__).resolve().parents[1]
_SYSTEM = ("usr", "bin", "sbin", "lib", "lib32", "lib64", "libx32", "etc/alternatives", "etc/ld.so.cache")
_NOBODY = 65534
_WRITABLE = (Path(WORKSPACE), Path("/tmp"), Path("/dev/shm"))
_RESERVED = (Path("/proc"), Path("/dev"), OWN)
_INSTALLED_COPIES = "lib*/python3*/*-packages/aerbench"


@dataclass(frozen=True)
class Shown:
    """The host's file or folder of the same path."""


@dataclass(frozen=True)
class Empty:
    """A folder that holds only what is laid out under it."""


@dataclass(frozen=True)
class Link:
    target: Path


@dataclass(frozen=True)
class Data:
    contents: bytes
    executable: bool = False


Entry = Shown | Empty | Link | Data


def lay_out(view: View, *, as_nobody: bool) -> dict[Path, Entry]:
    """The read-only files of a sandbox, each folder before what it holds.

    `as_nobody` is for a sandbox that root opens, and whose user is another.
    """
    try:
        return _laid_out(view, _Layout(as_nobody))
    except OSError as error:
        raise InputError(f"{error.filename} can't be shown in the sandbox: {error.strerror}.") from None


def _laid_out(view: View, layout: "_Layout") -> dict[Path, Entry]:
    hidden = {*(Path(os.path.realpath(path)) for path in view.hidden), *_own_source()}
    mounts = [layout.follow(path) for path in view.mounts]
    for prefix in Path("/usr"), Path("/usr/local"), Path(sys.base_prefix), *mounts:
        hidden.update(copy.resolve() for copy in prefix.glob(_INSTALLED_COPIES))
    for given, real in zip(view.mounts, mounts, strict=True):
        _check_mount(given, real, hidden)
    # Whoever mounts Python's own folder wants its packages, and whoever mounts a program wants that.
    layout.masks = hidden | {path for path in _site_packages() if not _is_within(path, mounts)}
    layout.masks |= {path for path in view.withheld if not _is_within(path, mounts)}

    python = _python()
    for path in *(Path("/", name) for name in _SYSTEM), *_python_files(python):
        if path.exists():
            layout.show(layout.follow(path), thoroughly=False)
    for path in sorted(mounts):
        layout.show(path, thoroughly=True)
    for path in sorted(layout.masks):
        layout.mask(path)
    for path, entry in made_up_files(_NOBODY, _NOBODY).items():
        layout.supply(path, entry)
    for name in "python", "python3":
        layout.supply(OWN / "bin" / name, Link(python.resolve()))
    for path, target in layout.links.items():
        layout.supply(path, Link(target))
    return dict(sorted(layout.entries.items()))


def made_up_files(user: int, group: int) -> dict[Path, Data]:
    return {
        Path("/etc/passwd"): Data(b"nobody:x:%d:%d:nobody:/tmp:/bin/bash\n" % (user, group)),
        Path("/etc/group"): Data(b"nogroup:x:%d:\n" % group),
        Path("/etc/hosts"): Data(b"127.0.0.1 localhost sandbox\n::1 localhost\n"),
    }


def is_shown(path: Path, entries: dict[Path, Entry]) -> bool:
    """Whether `path` is the host's own, by an entry at or above it."""
    nearest = next((entries[above] for above in (path, *path.parents) if above in entries), None)
    return isinstance(nearest, Shown)


class _Layout:
    def __init__(self, as_nobody: bool) -> None:
        self.entries: dict[Path, Entry] = {}
        self.links: dict[Path, Path] = {}
        self.masks: set[Path] = set()
        self._as_nobody = as_nobody
        self._pieces = 0
        self._copied_bytes = 0

    def follow(self, path: Path) -> Path:
        """The real path, noting each link on the way."""
        if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises for a closed folder)
            raise InputError(f"The mount {path} doesn't exist or can't be reached. Check the path.")
        real = Path("/")
        for part in path.absolute().parts[1:]:
            real = real.parent if part == ".." else real / part
            if real.is_symlink():
                self.links[real] = real.readlink()
                real = self.follow(real.parent / self.links[real])
        return real

    def show(self, path: Path, *, thoroughly: bool) -> None:
        """Shows `path` so that the sandbox's user can read it, and with `thoroughly` all that is in it."""
        for above in reversed(path.parents):
            if is_shown(above, self.entries) and (above in self.masks or self._is_closed(above.stat())):
                self.entries[above] = Empty()
        if not is_shown(path, self.entries):
            self.entries.setdefault(path, Shown())
        if self._as_nobody and (thoroughly or self._is_closed(path.stat())):
            for closed in self._closed_within(path):
                self._open_up(closed)

    def mask(self, path: Path) -> None:
        existing = next(above for above in (path, *path.parents) if os.path.lexists(above))
        if not is_shown(existing, self.entries):
            return
        if existing == path:
            self.entries[path] = Empty() if path.is_dir() else Data(b"")
        elif existing.is_dir() and os.access(existing, os.R_OK | os.X_OK):
            self._rebuild(existing)  # It may be made later, and must not appear then.

    def supply(self, path: Path, entry: Entry) -> None:
        if not is_shown(path, self.entries) and not _is_within(path, self.masks) and not _is_reserved(path):
            self.entries.setdefault(path, entry)
        elif path.is_relative_to(OWN):
            self.entries[path] = entry

    def _is_closed(self, status: os.stat_result) -> bool:
        """Whether root can use the file and the sandbox's user, who is then not root, can't."""
        needed = stat.S_IROTH | (stat.S_IXOTH if status.st_mode & stat.S_IXUSR else 0)
        ordinary = stat.S_ISDIR(status.st_mode) or stat.S_ISREG(status.st_mode)
        return self._as_nobody and ordinary and status.st_mode & needed != needed

    def _closed_within(self, top: Path) -> Iterator[Path]:
        masks = {str(path) for path in self.masks}
        pending = deque([str(top)])
        while pending:
            path = pending.popleft()
            try:
                status = os.lstat(path)
                if path not in masks and stat.S_ISDIR(status.st_mode):
                    pending += [f"{path}/{name}" for name in os.listdir(path)]  # noqa: PTH208 (for speed)
            except FileNotFoundError:
                continue
            if path not in masks and self._is_closed(status):
                yield Path(path)

    def _open_up(self, path: Path) -> None:
        if path.is_dir():
            self._rebuild(path)
        elif not isinstance(self.entries.get(path), Data):
            status = path.stat()
            self._spend(path.parent, pieces=path not in self.entries, copied_bytes=status.st_size)
            self.entries[path] = Data(path.read_bytes(), bool(status.st_mode & stat.S_IXUSR))

    def _rebuild(self, folder: Path) -> None:
        """Shows the folder's entries one by one, in a folder of our own."""
        self.entries[folder] = Empty()
        for child in folder.iterdir():
            if child not in self.entries:
                self._spend(folder, pieces=1, copied_bytes=0)
                self.entries[child] = Link(child.readlink()) if child.is_symlink() else Shown()

    def _spend(self, folder: Path, *, pieces: int, copied_bytes: int) -> None:
        self._pieces += pieces
        self._copied_bytes += copied_bytes
        if self._pieces > MAX_PIECES or self._copied_bytes > MAX_COPIED_BYTES:
            raise InputError(
                f"Too much in or near {folder} is closed to the sandbox's user: at most {MAX_PIECES} entries "
                f"and {MAX_COPIED_BYTES // 2**20} MiB can be shown one by one. Open the mount to all users "
                "(`chmod -R o+rX`), or mount a smaller folder."
            )


def _check_mount(given: Path, real: Path, hidden: Iterable[Path]) -> None:
    for folder in hidden:
        if real.is_relative_to(folder):
            raise InputError(f"The mount {given} lies in {folder}, which agents must not see. Move it out.")
    if _is_reserved(real) or any(own.is_relative_to(real) for own in _WRITABLE):
        raise InputError(
            f"The sandbox has its own {real}, so {given} can't be mounted. Mount a smaller folder."
        )


def _is_reserved(path: Path) -> bool:
    return path in _WRITABLE or (_is_within(path, _RESERVED) and not _is_within(path, _WRITABLE))


def _is_within(path: Path, folders: Iterable[Path]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)


def _own_source() -> list[Path]:
    """The package, and in a checkout the history that holds it too."""
    history = _PACKAGE.parent.parent / ".git"
    return [_PACKAGE, history] if _PACKAGE.parent.name == "src" and history.exists() else [_PACKAGE]


def _python() -> Path:
    versioned = Path(sys.base_prefix, "bin", f"python{sys.version_info.major}.{sys.version_info.minor}")
    return versioned if versioned.exists() else Path(getattr(sys, "_base_executable", sys.executable))


def _python_files(python: Path) -> list[Path]:
    """Not the whole prefix, which may hold other environments. A mounted venv links to one of these names."""
    names = [python.with_name("python"), python.with_name("python3")]
    names.append(Path(getattr(sys, "_base_executable", python)))
    aliases = [name for name in names if name.resolve() == python.resolve()]
    return [python, *aliases, *(Path(sys.base_prefix, name) for name in sorted({"lib", sys.platlibdir}))]


def _site_packages() -> set[Path]:
    folders = map(Path, site.getsitepackages([sys.base_prefix, sys.base_exec_prefix]))
    return {folder.resolve() for folder in folders if folder.is_dir()}
