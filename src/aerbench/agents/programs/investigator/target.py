"""Runs the target, numbers the experiments and never pays for the same one twice."""

import re
import subprocess
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from . import memory

SAVE = Path("probe.sav")
_REFUSED_BY_BENCH = 125
_NOISE = re.compile(r"\A\[took .*\]\n")


class Stopped(Exception):
    """The inquiry can go no further. What it has found so far stands."""


@dataclass(frozen=True)
class Outcome:
    status: int
    stdout: str
    stderr: str
    file: bytes


@dataclass(frozen=True)
class Run(Outcome):
    before: bytes
    number: int
    words: tuple[str, ...] = ()


Program = Callable[[str, bytes, tuple[str, ...]], Outcome]
"""Takes a command, a save (empty for none) and whatever else the run needs, such as plans."""


def run_on(file: bytes, args: Sequence[str]) -> Outcome:
    """Runs the target with the file, if there is one, at `SAVE`."""
    if file:
        SAVE.write_bytes(file)
    done = memory.recall() or subprocess.run(
        ["./target", *args], capture_output=True, text=True, errors="replace", check=False
    )
    after = SAVE.read_bytes() if SAVE.exists() else b""
    SAVE.unlink(missing_ok=True)
    return Outcome(done.returncode, _NOISE.sub("", done.stdout), done.stderr, after)


def run_program(command: str, file: bytes, words: tuple[str, ...]) -> Outcome:
    return run_on(file, [command, str(SAVE), *words] if command else [])


class Target:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._forgotten = memory.forgotten()
        self._runs: dict[tuple[str, bytes, tuple[str, ...]], Run] = {}

    @property
    def actions(self) -> int:
        return len(self._runs)

    @property
    def runs(self) -> Iterable[Run]:
        return self._runs.values()

    def run(self, command: str, file: bytes = b"", *words: str) -> Run:
        key = (command, file, tuple(filter(None, words)))
        if key not in self._runs:
            seen = self._program(*key)
            if seen.status == _REFUSED_BY_BENCH:
                raise Stopped("the budget ran out")
            number = self._forgotten + self.actions + 1
            self._runs[key] = Run(seen.status, seen.stdout, seen.stderr, seen.file, file, number, key[2])
            memory.note(number)
        return self._runs[key]
