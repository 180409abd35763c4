"""Folders as .tar.gz, which is how ProgramBench passes them."""

import gzip
import io
import posixpath
import tarfile
import zlib

from aerbench.core.files import Files, Tree, TreeLimits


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
    files, problems, room = {}, [], limits.total_bytes
    try:
        with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
            for count, member in enumerate(tar, 1):
                room -= member.size
                if room < 0 or count > limits.entries:
                    return Tree(
                        problems=(
                            f"{name} holds over {limits.entries:,} files or {limits.total_bytes:,} bytes",
                        )
                    )
                path = posixpath.normpath(member.name)
                if member.isfile() and is_inside(path) and (contents := tar.extractfile(member)):
                    files[path] = contents.read()
                elif not member.isdir():
                    problems.append(f"{name}: {path[:100]!r} is no plain file inside it, so it was left out")
    except (tarfile.TarError, EOFError, OSError, zlib.error):
        return Tree(problems=(f"{name} is damaged, or is not a tar archive",))
    if clash := clashing(files):
        return Tree(problems=(f"{name} holds {clash!r} as a file and as a folder",))
    return Tree(files, tuple(problems[:5]))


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
    folders = {name[:at] for name in files for at, letter in enumerate(name) if letter == "/"}
    return min(folders & files.keys(), default=None)
