"""Which of the host's programs each tool profile offers, and which it withholds."""

import fnmatch
import re
import shutil
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

from aerbench.core.conditions import Tools
from aerbench.core.errors import InputError

PROGRAM_FOLDERS = ("/usr/local/bin", "/usr/bin", "/bin", "/usr/local/sbin", "/usr/sbin", "/sbin")
_OFFERED: dict[Tools, tuple[str, ...]] = {
    "T0": (),
    "T1": (),
    "T2": ("debuggers",),
    "T3": ("debuggers", "compilers", "tracers", "solvers"),
}


@dataclass(frozen=True)
class _Toolkit:
    needs: list[str]
    packages: str
    programs: list[str]
    paths: list[str]

    def installed(self) -> Iterator[Path]:
        names = "|".join(fnmatch.translate(each + end) for each in self.programs for end in ("", "-[0-9]*"))
        pattern = re.compile(rf"(?:\w+-(?:\w+-)?linux-\w+-)?(?:{names})")
        for folder in {Path(folder).resolve() for folder in PROGRAM_FOLDERS}:
            yield from (path for path in folder.glob("*") if pattern.match(path.name))
        for path in self.paths:
            yield from Path("/").glob(path.removeprefix("/"))


def offered(tools: Tools) -> list[str]:
    """The programs that the profile promises, besides a shell and Python."""
    return [program for name in _OFFERED[tools] for program in _toolkits()[name].needs]


def require_tools(tools: Tools) -> None:
    for kit in (_toolkits()[name] for name in _OFFERED[tools]):
        for program in kit.needs:
            if not shutil.which(program, path=":".join(PROGRAM_FOLDERS)):
                raise InputError(
                    f"the tool profile {tools} needs {program}, which isn't in /usr/bin or /usr/local/bin. "
                    f"Install it (`apt install {kit.packages}`), or choose a lower profile."
                )


@cache
def withheld(tools: Tools) -> tuple[Path, ...]:
    """Real paths, so that no link leads round them."""
    kits = (kit for name, kit in _toolkits().items() if name not in _OFFERED[tools])
    found = {path.resolve() for kit in kits for path in kit.installed() if path.exists()}
    return tuple(sorted(path for path in found if found.isdisjoint(path.parents)))


@cache
def _toolkits() -> dict[str, _Toolkit]:
    text = files(__package__).joinpath("toolkits.toml").read_text("utf-8")
    return {name: _Toolkit(**entry) for name, entry in tomllib.loads(text).items()}
