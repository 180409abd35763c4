"""The head and the tail of a file, read without touching its middle."""

import os
import stat
from dataclasses import dataclass
from pathlib import Path

_HASHES = ((b',"hash":"', 75), (b',"input_sha256":"', 165))
"""How each ending of a ledger's line begins, and its length. They don't compress, and nobody reads them."""


@dataclass(frozen=True)
class Excerpt:
    head: str = ""
    tail: str = ""
    cut: int = 0
    """The bytes that are left out between the two."""
    problem: str | None = None


def size_of(path: Path) -> int:
    try:
        return path.lstat().st_size
    except (OSError, ValueError):
        return 0


def excerpt(path: Path, most: int, *, is_ledger: bool = False) -> Excerpt:
    """A ledger is cut between lines, since half an event can't be read."""
    try:
        head, tail, size = _ends(path, most)
    except (OSError, ValueError) as error:
        missing = isinstance(error, FileNotFoundError)
        return Excerpt(problem="is missing" if missing else "can't be read")
    if is_ledger and tail:
        head, tail = head[: head.rfind(b"\n") + 1], tail.partition(b"\n")[2]
    cut = max(0, size - len(head) - len(tail))
    if is_ledger:
        head, tail = _without_hashes(head), _without_hashes(tail)
    return Excerpt(head.decode(errors="replace"), tail.decode(errors="replace"), cut)


def _ends(path: Path, most: int) -> tuple[bytes, bytes, int]:
    # In a folder that somebody sent, a link could pull in any file, and a pipe would never end.
    descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise OSError(f"{path} is not a regular file")
        size, half = status.st_size, most // 2
        if size <= most:
            return os.pread(descriptor, size, 0), b"", size
        return os.pread(descriptor, half, 0), os.pread(descriptor, half, size - half), size
    finally:
        os.close(descriptor)


def _without_hashes(lines: bytes) -> bytes:
    return b"\n".join(map(_bare, lines.split(b"\n")))


def _bare(line: bytes) -> bytes:
    end = len(line)
    for start, length in _HASHES:
        if end < length or not line.startswith(start, end - length):
            break
        end -= length
    return line if end == len(line) else line[:end] + b"}"
