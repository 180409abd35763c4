"""Reads a repository into memory. Nothing of it runs here, and its folder is never written to."""

import os
import re
import shutil
import subprocess
import tempfile
from importlib.resources import files
from pathlib import Path

from aerbench.core.errors import InputError
from aerbench.core.files import Files, into, is_native, read_tree, write_tree
from aerbench.suites.programs.archives import is_inside
from aerbench.suites.programs.halves import ROOM

EXAMPLE = "example"
VENDORED = "vendored-crates"
_ADDRESS = re.compile(r"(https?|ssh|git|file)://|[\w.-]+@[\w.-]+:")
_HISTORIES = (".git", ".hg", ".svn")
_BUILT_FOLDERS = ("CACHEDIR.TAG", "CMakeCache.txt", "card.html")
"""Any of these marks a folder as the work of a build, or of the forge."""
_BUILT_FILES = (".o", ".a", ".lo", ".la", ".pyc", "config.status", "config.cache", "CMakeCache.txt")
_SECONDS = 600


def read_source(source: str, out: Path) -> tuple[str, Files]:
    """Its name and its files, from a folder, a git address or the example that ships."""
    if Path(source).is_dir():
        return Path(source).resolve().name, _read(Path(source).resolve(), out.resolve())
    if source == EXAMPLE:
        return "tally", _read(Path(str(files(__package__) / EXAMPLE)), out)
    if not _ADDRESS.match(source):
        raise InputError(
            f"{source!r} is neither a folder nor a git address. To try the forge, give `{EXAMPLE}`."
        )
    with tempfile.TemporaryDirectory() as folder:
        _on_host(["git", "clone", "--quiet", "--depth", "1", "--", source, folder], Path(folder))
        return re.split(r"[/:]", source.rstrip("/"))[-1].removesuffix(".git"), _read(
            Path(folder).resolve(), out
        )


def with_crates(source: Files) -> Files:
    """With Cargo's dependencies, since the build has no network.

    Cargo runs on a copy without the repository's own settings, which could name programs for it to start.
    """
    manifests = (data for path, data in source.items() if path.endswith(("Cargo.toml", "Cargo.lock")))
    needs_some = re.compile(rb"^source = |dependencies\]\s*(#.*\s*)*[\w-]+ *=(?!.*\bpath\b)", re.MULTILINE)
    settings = source.get(".cargo/config.toml", b"") + source.get(".cargo/config", b"")
    if (
        "Cargo.toml" not in source
        or b"replace-with" in settings
        or not any(map(needs_some.search, manifests))
    ):
        return source
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_tree(
            folder, {p: d for p, d in source.items() if not re.search(r"(^|/)(\.cargo/|rust-toolchain)", p)}
        )
        redirection = _on_host(["cargo", "vendor", VENDORED], folder)
        crates = read_tree(folder / VENDORED, ROOM).files if (folder / VENDORED).is_dir() else {}
        lock = (folder / "Cargo.lock").read_bytes()
    # Prebuilt programs are left out of a submission, so the crates' lists of their files can't be kept.
    crates = {
        path: re.sub(rb'"files":\{[^}]*\}', b'"files":{}', data)
        if path.endswith(".cargo-checksum.json")
        else data
        for path, data in crates.items()
        if not (is_native(data) or path.endswith((".a", ".lib")))
    }
    kept = {path: data for path, data in source.items() if path != ".cargo/config"}
    return {
        **kept,
        **into(VENDORED, crates),
        "Cargo.lock": lock,
        ".cargo/config.toml": settings + b"\n" + redirection,
    }


def _on_host(command: list[str], folder: Path) -> bytes:
    if not shutil.which(command[0]):
        raise InputError(f"this source needs {command[0]}, which isn't on PATH. Install it.")
    try:
        environment = {**os.environ, "GIT_TERMINAL_PROMPT": "0"}
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, timeout=_SECONDS)
    except subprocess.TimeoutExpired:
        raise InputError(
            f"`{' '.join(command[:2])}` didn't end within {_SECONDS} s. Check the network."
        ) from None
    if done.returncode:
        said = " ".join(done.stderr.decode(errors="replace").split())[-300:]
        raise InputError(f"`{' '.join(command[:2])}` failed ({said}). Check the address and the network.")
    return done.stdout


def _read(root: Path, out: Path) -> Files:
    """A link is followed only to a file inside the repository."""
    found, room = dict[str, bytes](), ROOM.total_bytes // 2
    for place, folders, names in os.walk(root):
        here = Path(place)
        folders[:] = sorted(
            name
            for name in folders
            if name not in _HISTORIES
            and here / name != out
            and not any((here / name / mark).exists() for mark in _BUILT_FOLDERS)
        )
        for path in (here / name for name in sorted(names) if name not in _HISTORIES):
            name, real = str(path.relative_to(root)), Path(os.path.realpath(path))
            if name.endswith(_BUILT_FILES) or not (
                is_inside(name) and real.is_relative_to(root) and real.is_file()
            ):
                continue
            room -= real.stat().st_size
            if room < 0 or len(found) >= ROOM.entries // 2 or name.count("/") > ROOM.depth - 2:
                raise InputError(
                    f"{root} holds more than {ROOM.entries // 2:,} files or {ROOM.total_bytes // 2**21} MiB, or is "
                    f"nested more than {ROOM.depth - 2} deep. Give a copy without what the build doesn't need."
                )
            if not is_native(data := real.read_bytes()):
                found[name] = data
    return found
