"""Runs the target, numbers the experiments and never pays for the same one twice."""

import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

_SAVE = Path("probe.sav")
_REFUSED_BY_BENCH = 125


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


Program = Callable[[str, bytes, tuple[str, ...]], Outcome]
"""Takes a command, a save (empty for none) and plans."""


def run_program(command: str, file: bytes, plans: tuple[str, ...]) -> Outcome:
    if file:
        _SAVE.write_bytes(file)
    args = [command, str(_SAVE), *plans] if command else []
    done = subprocess.run(["./target", *args], capture_output=True, text=True, errors="replace", check=False)
    after = _SAVE.read_bytes() if _SAVE.exists() else b""
    _SAVE.unlink(missing_ok=True)
    return Outcome(done.returncode, done.stdout, done.stderr, after)


class Target:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._runs: dict[tuple[str, bytes, tuple[str, ...]], Run] = {}

    @property
    def actions(self) -> int:
        return len(self._runs)

    def run(self, command: str, file: bytes = b"", plan: str = "") -> Run:
        key = (command, file, (plan,) if plan else ())
        if key not in self._runs:
            seen = self._program(*key)
            if seen.status == _REFUSED_BY_BENCH:
                raise Stopped("the budget ran out")
            self._runs[key] = Run(seen.status, seen.stdout, seen.stderr, seen.file, file, self.actions + 1)
        return self._runs[key]
