"""What the machine lends to a program task, and what it withholds."""

import glob
import shutil
import subprocess
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path

from aerbench.core.sandbox import View
from aerbench.sandbox import require_bubblewrap
from aerbench.sandbox.launching import PATH
from aerbench.sandbox.toolkits import PROGRAM_FOLDERS

_LIBRARY_FOLDERS = ("/usr/lib*", "/usr/lib/*-linux-*", "/usr/local/lib*", "/usr/local/lib/*-linux-*")
_MANY_IN_ONE = ("busybox", "toybox")
"""Each holds dozens of the usual tools."""


def require_sealing() -> None:
    """A program that could read itself would hand its own bytes to whoever runs it."""
    require_bubblewrap("The forge, like the suite `programs`,")


def installed(name: str) -> list[Path]:
    """The real paths of the program of this name or, where it begins with `lib`, of the library."""
    places = [f"{folder}/{glob.escape(name)}" for folder in PROGRAM_FOLDERS]
    if name.startswith("lib"):
        places += [
            f"{folder}/{glob.escape(name)}.{end}" for folder in _LIBRARY_FOLDERS for end in ("so*", "a")
        ]
    found = (path for place in places for path in Path("/").glob(place.removeprefix("/")))
    return sorted({path.resolve() for path in found if path.is_file()})


@cache
def _withheld(names: tuple[str, ...]) -> tuple[Path, ...]:
    return tuple(path for name in (*names, *_MANY_IN_ONE) for path in installed(name))


def without(equivalents: Iterable[str], view: View) -> View:
    return replace(view, withheld=_withheld(tuple(equivalents)))


@cache
def rust_folders() -> tuple[Path, ...]:
    """Those of a toolchain that lies outside the system's folders, as rustup's does."""
    if not (rustc := shutil.which("rustc")):
        return ()
    asked = subprocess.run([rustc, "--print", "sysroot"], capture_output=True, text=True, cwd="/")
    root = Path(asked.stdout.strip())
    return () if asked.returncode or root == Path("/usr") else (root / "bin", root / "lib")


def search_path() -> str:
    return ":".join([*map(str, rust_folders()[:1]), PATH])


def with_compilers(view: View) -> View:
    """`PATH` in the view's environment goes before the usual one."""
    require_sealing()
    path = ":".join(filter(None, [view.environment.get("PATH"), search_path()]))
    return replace(
        view, mounts=(*view.mounts, *rust_folders()), environment={**view.environment, "PATH": path}
    )
