"""Folders as plain data, and reading one that an untrusted program wrote."""

import hashlib
import os
import stat
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from aerbench.core.errors import InputError

Files = Mapping[str, bytes]
"""Contents by relative POSIX path."""


@dataclass(frozen=True)
class Tree:
    """What could be read of a folder, and what was left out and why."""

    files: Files = field(default_factory=dict)
    problems: tuple[str, ...] = ()

    def hashes(self) -> dict[str, str]:
        return {name: hashlib.sha256(data).hexdigest() for name, data in self.files.items()}


@dataclass(frozen=True)
class TreeLimits:
    entries: int = 2000
    depth: int = 16
    path_bytes: int = 1024
    file_bytes: int = 8 * 2**20
    total_bytes: int = 32 * 2**20


def under(folder: str, files: Files) -> dict[str, bytes]:
    """The files inside `folder`, named relative to it."""
    prefix = folder + "/"
    return {name.removeprefix(prefix): data for name, data in files.items() if name.startswith(prefix)}


def into(folder: str, files: Files) -> dict[str, bytes]:
    return {f"{folder}/{name}": data for name, data in files.items()}


def digest_of(*folders: Files) -> str:
    digest = hashlib.sha256()
    for name, data in (each for files in folders for each in sorted(files.items())):
        digest.update(name.encode(errors="surrogateescape") + hashlib.sha256(data).digest())
    return digest.hexdigest()


def is_native(data: bytes) -> bool:
    return data.startswith(b"\x7fELF")


def as_unix_text(data: bytes) -> bytes:
    """A shell reads a byte-order mark or a carriage return as part of a word."""
    return data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")


def write_tree(root: Path, files: Files) -> None:
    """Writes into a folder that no untrusted program can reach."""
    root.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)


def write_durably(path: Path, data: bytes | Iterable[bytes]) -> None:
    """After any crash the file is the old one or the new one."""
    draft = path.with_name(f".{path.name}.draft")
    with draft.open("wb") as file:
        file.writelines([data] if isinstance(data, bytes) else data)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def sync_tree(root: Path) -> None:
    """Puts the files on the disk, so that renaming their folder can't outrun them in a power cut."""
    for place, _, names in os.walk(root):
        for name in names:
            with Path(place, name).open("rb") as file:
                os.fsync(file.fileno())


def read_plain(path: Path, most: int) -> bytes:
    """In a folder that somebody sent, a pipe or a link to a device would never end."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode) or status.st_size > most:
        raise InputError(f"{path} is no regular file, or is larger than {most:,} bytes. Make it again.")
    return path.read_bytes()


def read_tree(root: Path, limits: TreeLimits = TreeLimits()) -> Tree:
    """Reads the regular files under `root`. No link below `root` is followed and no special file opened."""
    descriptor = os.open(root, os.O_RDONLY | os.O_DIRECTORY)
    try:
        return read_open_tree(descriptor, limits)
    finally:
        os.close(descriptor)


def read_open_tree(descriptor: int, limits: TreeLimits = TreeLimits()) -> Tree:
    """`read_tree` for a folder that is already open. Safe while another process changes the folder."""
    reader = _Reader(limits)
    reader.read(descriptor)
    return Tree(dict(sorted(reader.files.items())), tuple(reader.problems))


class _Reader:
    """Reads level by level, so that a crowded or bulky subfolder can't push out the files above it."""

    _FLAGS = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK

    def __init__(self, limits: TreeLimits) -> None:
        self.limits = limits
        self.files: dict[str, bytes] = {}
        self.problems: list[str] = []
        self.entries_left = limits.entries
        self.bytes_left = limits.total_bytes

    def read(self, root: int) -> None:
        folders: list[tuple[str, ...]] = [()]
        for parts in folders:
            try:
                folders += self._folder(root, parts)
            except OSError as error:
                self._skip(parts, f"can't be read ({error.strerror})")

    def _folder(self, root: int, parts: tuple[str, ...]) -> list[tuple[str, ...]]:
        if len(parts) > self.limits.depth:
            self._skip(parts, f"is nested more than {self.limits.depth} deep")
            return []
        descriptor = os.open(".", self._FLAGS, dir_fd=root)
        try:
            for part in parts:
                inner = os.open(part, self._FLAGS | os.O_DIRECTORY, dir_fd=descriptor)
                os.close(descriptor)
                descriptor = inner
            return self._entries(descriptor, parts)
        finally:
            os.close(descriptor)

    def _entries(self, descriptor: int, parts: tuple[str, ...]) -> list[tuple[str, ...]]:
        with os.scandir(descriptor) as scan:
            entries = [entry for _, entry in zip(range(self.entries_left + 1), scan, strict=False)]
        if len(entries) > self.entries_left:
            self._skip(parts, f"takes the count of files past {self.limits.entries}")
            return []
        self.entries_left -= len(entries)
        folders = []
        for entry in sorted(entries, key=lambda entry: entry.name):
            path = (*parts, entry.name)
            if len(os.fsencode("/".join(path))) > self.limits.path_bytes:
                self._skip(
                    (entry.name[:40] + "...",), f"has a path of more than {self.limits.path_bytes:,} bytes"
                )
            elif entry.is_symlink():
                self._skip(path, "is a link")
            elif entry.is_dir(follow_symlinks=False):
                folders.append(path)
            elif entry.is_file(follow_symlinks=False):
                self._file(descriptor, path)
            else:
                self._skip(path, "is not a regular file")
        return folders

    def _file(self, folder: int, path: tuple[str, ...]) -> None:
        try:
            with os.fdopen(os.open(path[-1], self._FLAGS, dir_fd=folder), "rb", buffering=0) as file:
                status = os.fstat(file.fileno())
                if not stat.S_ISREG(status.st_mode):
                    self._skip(path, "is not a regular file")
                elif status.st_size > self.limits.file_bytes:
                    self._skip(path, f"is larger than {self.limits.file_bytes:,} bytes")
                elif status.st_size > self.bytes_left:
                    self._skip(path, f"takes the folder past {self.limits.total_bytes:,} bytes")
                else:
                    self.files["/".join(path)] = file.read(status.st_size)
                    self.bytes_left -= status.st_size
        except OSError as error:
            self._skip(path, f"can't be read ({error.strerror})")

    def _skip(self, path: tuple[str, ...], reason: str) -> None:
        name = os.fsencode("/".join(path) or "the folder").decode(errors="backslashreplace")
        self.problems.append(f"{name} {reason}, so it was left out")
