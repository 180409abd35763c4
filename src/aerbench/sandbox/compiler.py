"""Native executables from C text that the bench wrote itself."""

import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from aerbench.core.errors import BenchError, InputError

_REMEDY = "Install one with its C library (`apt install gcc libc6-dev`, `dnf install gcc`), or set CC."
_FLAGS = ("-O0", "-pipe", "-s", "-fno-ident", "-Wl,--build-id=none")
_EMPTY_PROGRAM = "#include <stdio.h>\nint main(void) { return 0; }\n"


def compile_c(source: str, *, flags: Sequence[str] = ()) -> bytes:
    """A stripped executable; one compiler gives the same bytes for the same text.

    The compiler runs outside any sandbox, so `source` must be trusted. `flags` override the usual ones.
    """
    compiler = find_compiler()
    try:
        return _build(compiler, source, flags)
    except subprocess.CalledProcessError as error:
        _check_works(compiler)
        raise BenchError(f"{compiler[0]} rejected the bench's own C text: {_complaint(error)}") from None


def compile_object(source: str) -> bytes:
    """To be linked into another program."""
    return compile_c(source, flags=("-c", "-O2", "-fPIC"))


def find_compiler() -> list[str]:
    """The command in $CC, or else the first of cc, gcc and clang on PATH."""
    try:
        chosen = shlex.split(os.environ.get("CC", ""))
    except ValueError as error:
        raise InputError(f"CC is not a command ({error}). Set it to a C compiler, or unset it.") from None
    if chosen:
        if shutil.which(chosen[0]) is None:
            raise InputError(f"CC names '{chosen[0]}', which is not a C compiler on this machine. {_REMEDY}")
        return chosen
    for name in ("cc", "gcc", "clang"):
        if shutil.which(name):
            return [name]
    raise InputError(f"There is no C compiler on PATH. {_REMEDY}")


def _build(compiler: Sequence[str], source: str, flags: Sequence[str]) -> bytes:
    # The text comes on stdin, so that no file name can end up in the executable.
    with tempfile.TemporaryDirectory(prefix="aer-cc-") as folder:
        program = Path(folder, "program")
        command = [*compiler, *_FLAGS, "-x", "c", "-", *flags, "-o", str(program)]
        subprocess.run(command, input=source.encode(), capture_output=True, check=True)
        return program.read_bytes()


def _check_works(compiler: Sequence[str]) -> None:
    """Tells a broken toolchain, which is the user's to mend, from a fault in our text."""
    try:
        _build(compiler, _EMPTY_PROGRAM, ())
    except subprocess.CalledProcessError as error:
        raise InputError(
            f"The C compiler '{compiler[0]}' can't build an empty program ({_complaint(error)}). {_REMEDY}"
        ) from None


def _complaint(error: subprocess.CalledProcessError) -> str:
    text: str = error.stderr.decode(errors="backslashreplace").strip()
    return text[:2000] or f"exit status {error.returncode}"
