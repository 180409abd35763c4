"""Folders as .tar.gz, which is how ProgramBench passes them."""

import bz2
import gzip
import io
import lzma
import posixpath
import tarfile
import zlib
from bisect import bisect_left
from collections.abc import Iterator
from typing import Any

from aerbench.core.files import Files, Tree, TreeLimits

MAX_HEADER_BYTES = 16 * 2**10
"""For one member: its long name, its attributes and its map of holes."""
_MOST_ATTRIBUTES = 200
_OPENERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
_DAMAGE = (
    tarfile.TarError,
    EOFError,
    OSError,
    zlib.error,
    lzma.LZMAError,
    ValueError,
    LookupError,
    OverflowError,
)
"""`tarfile` lets the last three out of a header that it can't parse."""


def packed(files: Files) -> bytes:
    """The same files always give the same bytes."""
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        for name, data in sorted(files.items()):
            member = tarfile.TarInfo(name)
            member.size, member.mode = len(data), 0o755 if data.startswith(b"#!") else 0o644
            tar.addfile(member, io.BytesIO(data))
    return gzip.compress(archive.getvalue(), mtime=0)


def unpacked(archive: bytes, name: str, limits: TreeLimits) -> Tree:
    """Its regular files, read in memory. One that is damaged or too large gives none."""
    files, problems = {}, []
    try:
        for member, contents in _members(archive, limits):
            path = posixpath.normpath(member.name)
            if contents is None or not is_inside(path):
                problems += [f"{path[:100]!r} is no plain file inside it"] * (not member.isdir())
            elif path.count("/") > limits.depth or len(contents) > limits.file_bytes:
                problems.append(f"{path[:100]!r} is over {limits.depth} deep or {limits.file_bytes:,} bytes")
            else:
                files[path] = contents
    except _TooLarge:
        return Tree(problems=(f"{name} holds over {limits.entries:,} files or {limits.total_bytes:,} bytes",))
    except _DAMAGE:
        return Tree(problems=(f"{name} is damaged, or is not a tar archive",))
    if clash := clashing(files):
        return Tree(problems=(f"{name} holds {clash!r} as a file and as a folder",))
    return Tree(files, tuple(f"{name}: {problem}, so it was left out" for problem in problems[:5]))


class _TooLarge(Exception):
    pass


class _Rationed:
    """`tarfile` reads whatever length a header states, and a few compressed bytes can supply it."""

    def __init__(self, archive: bytes, most: int) -> None:
        opener = next((each for magic, each in _OPENERS.items() if archive.startswith(magic)), None)
        self._file = opener(io.BytesIO(archive)) if opener else io.BytesIO(archive)
        self._most = most
        self.left = MAX_HEADER_BYTES

    def read(self, size: int) -> bytes:
        if not 0 <= size <= self.left:
            raise tarfile.ReadError
        self.left -= size
        return self._file.read(size)

    def seek(self, position: int) -> int:
        # Going back would unpack it all again.
        if not self.tell() <= position <= self._most:
            raise tarfile.ReadError
        return self._file.seek(position)

    def tell(self) -> int:
        return self._file.tell()


def _members(archive: bytes, limits: TreeLimits) -> Iterator[tuple[tarfile.TarInfo, bytes | None]]:
    """With the contents of each that is a regular file."""
    source: Any = _Rationed(archive, limits.total_bytes + (limits.entries + 1) * MAX_HEADER_BYTES)
    room = limits.total_bytes
    with tarfile.TarFile(fileobj=source) as tar:
        for count, member in enumerate(tar, 1):
            # The archive keeps each member, and gives each a copy of its own attributes.
            if member.size < 0 or len(member.pax_headers) > _MOST_ATTRIBUTES:
                raise tarfile.ReadError
            if (room := room - member.size) < 0 or count > limits.entries:
                raise _TooLarge
            source.left = member.size
            contents = tar.extractfile(member) if member.isfile() else None
            yield member, contents.read() if contents else None
            member.pax_headers, member.sparse, source.left = {}, None, MAX_HEADER_BYTES


def is_inside(path: str) -> bool:
    """Whether it is a relative path, in its shortest spelling, that a file system takes."""
    parts = path.split("/")
    return (
        path.isprintable()
        and len(path) < 1000
        and all(part not in ("", ".", "..") and len(part.encode()) < 256 for part in parts)
    )


def clashing(files: Files) -> str | None:
    """A name that is both a file's and a folder's."""
    names = sorted(files)
    for name in names:
        at = bisect_left(names, name + "/")
        if at < len(names) and names[at].startswith(name + "/"):
            return name
    return None
