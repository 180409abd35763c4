"""Reading and writing, from outside, a folder that untrusted programs also write."""

import errno
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from aerbench.core.errors import BenchError
from aerbench.core.files import Files, Tree, TreeLimits, read_open_tree

_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
_NEW_FILE = os.O_WRONLY | os.O_CREAT | os.O_EXCL
_PROGRAM_STARTS = (b"\x7fELF", b"#!")


class Unwritable(BenchError):
    """A file that can't be put into the workspace."""


class Workspace:
    """Goes down one name at a time from an open folder, so no link that a program planted is followed."""

    def __init__(self, parent: int, name: str) -> None:
        self._root = os.open(name, _FOLDER, dir_fd=parent)
        status = os.fstat(self._root)
        self._owner = None if status.st_uid == os.geteuid() else (status.st_uid, status.st_gid)
        self._pinned = frozenset(os.listdir(self._root))  # noqa: PTH208 (a descriptor)
        """What is there from the start stands for read-only mounts, and is neither read nor written."""

    def write(self, files: Files, *, mode: int | None = None) -> None:
        for name, data in files.items():
            try:
                self._write(name, data, mode or (0o755 if data.startswith(_PROGRAM_STARTS) else 0o644))
            except OSError as error:
                raise Unwritable(f"{name!r} can't be put into the workspace: {error.strerror}.") from None

    def read(self, folder: str, limits: TreeLimits) -> Tree:
        if folder in ("", "."):
            return self._read_root(limits)
        try:
            descriptor = self._descend(path_parts(folder), create=False)
        except FileNotFoundError:
            return Tree()
        except NotADirectoryError:
            return Tree(problems=(f"{folder} is a link or a file, not a folder, so it was left out",))
        except OSError as error:
            return Tree(problems=(f"{folder} can't be read ({error.strerror}), so it was left out",))
        try:
            return read_open_tree(descriptor, limits)
        finally:
            os.close(descriptor)

    def close(self) -> None:
        os.close(self._root)

    def _read_root(self, limits: TreeLimits) -> Tree:
        tree = read_open_tree(self._root, replace(limits, entries=limits.entries + len(self._pinned)))
        return Tree(
            {name: data for name, data in tree.files.items() if name not in self._pinned}, tree.problems
        )

    def _write(self, name: str, data: bytes, mode: int) -> None:
        parts = path_parts(name)
        if parts[0] in self._pinned:
            raise OSError(errno.EROFS, f"{parts[0]} is read-only")
        folder = self._descend(parts[:-1], create=True) if len(parts) > 1 else self._root
        try:
            file = _create(folder, parts[-1])
        finally:
            if folder != self._root:
                os.close(folder)
        try:
            self._give(file, mode)
            rest = memoryview(data)
            while rest:
                rest = rest[os.write(file, rest) :]
        finally:
            os.close(file)

    def _descend(self, parts: Iterable[str], *, create: bool) -> int:
        folder = os.dup(self._root)
        for part in parts:
            try:
                inner = self._make_folder(folder, part) if create else os.open(part, _FOLDER, dir_fd=folder)
            finally:
                os.close(folder)
            folder = inner
        return folder

    def _make_folder(self, parent: int, name: str) -> int:
        with suppress(FileNotFoundError):
            try:
                return os.open(name, _FOLDER, dir_fd=parent)
            except NotADirectoryError:
                os.unlink(name, dir_fd=parent)
        os.mkdir(name, dir_fd=parent)
        folder = os.open(name, _FOLDER, dir_fd=parent)
        self._give(folder, 0o755)
        return folder

    def _give(self, descriptor: int, mode: int) -> None:
        os.fchmod(descriptor, mode)
        if self._owner:
            os.fchown(descriptor, *self._owner)


def path_parts(name: str) -> list[str]:
    """The names along a relative path that stays inside its folder; otherwise an OSError."""
    parts = [part for part in name.split("/") if part not in ("", ".")]
    with suppress(UnicodeEncodeError):
        if parts and ".." not in parts and not name.startswith("/") and b"\0" not in os.fsencode(name):
            return parts
    raise OSError(errno.EINVAL, "it is not a path inside the workspace")


def _create(folder: int, name: str) -> int:
    """A new file in place of whatever had the name, which may have been a link or a pipe."""
    try:
        return os.open(name, _NEW_FILE, 0o600, dir_fd=folder)
    except FileExistsError:
        os.unlink(name, dir_fd=folder)
        return os.open(name, _NEW_FILE, 0o600, dir_fd=folder)
