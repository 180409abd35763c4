"""The sandbox's own programs, compiled once and then kept in the user's cache folder."""

import functools
import hashlib
import os
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from aerbench.core.environment import REFUSED
from aerbench.sandbox import calls
from aerbench.sandbox.compiler import compile_c

SOURCES = Path(__file__).with_name("native")
FLAGS = (
    "-O1",
    f'-DDOOR_ADDRESS="{calls.ADDRESS}"',
    f"-DMAX_ARGUMENTS={calls.MAX_ARGUMENTS}",
    f"-DMAX_TEXT={calls.MAX_TEXT}",
    f"-DMAX_FILE={calls.MAX_FILE}",
    f"-DMAX_FILES={calls.MAX_FILES}",
    f"-DMAX_REQUEST={calls.MAX_REQUEST}",
    f"-DREFUSED={REFUSED}",
)
BARE_FLAGS = ("-DBARE", "-static", "-nostdlib", "-ffreestanding", "-fno-stack-protector", "-fno-pie")
"""For a door without the C library, on x86-64."""

_DIGEST_BYTES = hashlib.sha256().digest_size


@functools.cache
def supervisor_program(isolation: str) -> bytes:
    return _cached("supervisor", supervisor_flags(isolation))


def supervisor_flags(isolation: str) -> tuple[str, ...]:
    return (*FLAGS, f'-DISOLATION="{isolation}/isolation.c"')


@functools.cache
def door_program() -> bytes:
    return _cached("door", FLAGS + BARE_FLAGS if os.uname().machine == "x86_64" else FLAGS)


def _cached(name: str, flags: Sequence[str]) -> bytes:
    path = _cache_folder() / f"{name}-{_fingerprint(flags)}"
    program = _load(path)
    if program is None:
        program = compile_c((SOURCES / f"{name}.c").read_text(), flags=[*flags, f"-I{SOURCES}"])
        with suppress(OSError):
            _store(path, program)
    return program


def _cache_folder() -> Path:
    for folder in Path(os.environ.get("XDG_CACHE_HOME", "")), Path(os.environ.get("HOME", ""), ".cache"):
        if folder.is_absolute():
            return folder / "aerbench"
    return Path(os.devnull)


def _fingerprint(flags: Sequence[str]) -> str:
    """Covers the machine and its C library too, since a cluster's machines may share a home folder."""
    library = None
    with suppress(ValueError, OSError):
        library = os.confstr("CS_GNU_LIBC_VERSION")
    sources = [path.read_bytes() for path in sorted(SOURCES.rglob("*.c"))]
    return hashlib.sha256(repr((sources, flags, os.uname().machine, library)).encode()).hexdigest()[:32]


def _load(path: Path) -> bytes | None:
    """None for a file that is missing, damaged or another user's: the supervisor starts with our rights."""
    try:
        with path.open("rb") as file:
            owner, data = os.fstat(file.fileno()).st_uid, file.read()
    except OSError:
        return None
    digest, program = data[:_DIGEST_BYTES], data[_DIGEST_BYTES:]
    return program if owner == os.geteuid() and hashlib.sha256(program).digest() == digest else None


def _store(path: Path, program: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, name = tempfile.mkstemp(dir=path.parent)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(hashlib.sha256(program).digest() + program)
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)
