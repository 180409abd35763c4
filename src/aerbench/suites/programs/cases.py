"""A test is data: commands that share a folder, and what the gold program made of them."""

import hashlib
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from aerbench.core.files import Files

Origin = Literal["given", "docs", "upstream", "options", "model", "search"]
_LEAST_BYTES = 3
_SHOWN_BYTES = 60
_SIGNALLED = 128


@dataclass(frozen=True)
class Command:
    args: tuple[str, ...] = ()
    stdin: bytes = b""
    env: Mapping[str, str] = field(default_factory=dict)

    def line(self, program: str) -> str:
        """For people to read. Long input is cut."""
        words = [*(f"{name}={shlex.quote(value)}" for name, value in self.env.items()), program]
        more = "..." * (len(self.stdin) > _SHOWN_BYTES)
        given = f" <<< {repr(self.stdin[:_SHOWN_BYTES])[1:]}{more}" * bool(self.stdin)
        return " ".join([*words, *map(shlex.quote, self.args)]) + given


@dataclass(frozen=True)
class Test:
    commands: tuple[Command, ...]
    files: Files = field(default_factory=dict)
    origin: Origin = "given"

    @cached_property
    def digest(self) -> str:
        """The same for two tests that do the same, wherever they came from."""
        commands = [(each.args, each.stdin, sorted(each.env.items())) for each in self.commands]
        return hashlib.sha256(repr((commands, sorted(self.files.items()))).encode()).hexdigest()[:16]

    @property
    def args(self) -> list[str]:
        return [arg for command in self.commands for arg in command.args]

    @property
    def inputs(self) -> list[bytes]:
        return [*(command.stdin for command in self.commands if command.stdin), *self.files.values()]

    @property
    def size(self) -> int:
        return sum(len(part) + 1 for part in (*self.args, *self.inputs))

    @property
    def is_ordinary(self) -> bool:
        """Whether it is a use that somebody wrote or documented, and not one that a search came upon."""
        return self.origin != "search"

    def line(self, program: str) -> str:
        return "; ".join(command.line(program) for command in self.commands)


@dataclass(frozen=True)
class Reply:
    status: int
    stdout: bytes = b""
    stderr: bytes = b""


@dataclass(frozen=True)
class Outcome:
    replies: tuple[Reply, ...]
    written: Files = field(default_factory=dict)
    removed: tuple[str, ...] = ()

    @property
    def is_refusal(self) -> bool:
        return bool(self.replies[-1].status)

    @property
    def has_crashed(self) -> bool:
        """Statuses above those of the signals are a program's own, such as `exit(-1)`."""
        return any(_SIGNALLED < reply.status <= _SIGNALLED + 64 for reply in self.replies)

    @property
    def output(self) -> bytes:
        return b"".join([*(reply.stdout + reply.stderr for reply in self.replies), *self.written.values()])

    @property
    def is_slight(self) -> bool:
        """Whether a guess could hit it."""
        return len(self.output.strip()) < _LEAST_BYTES

    def text(self) -> str:
        lines = []
        for reply in self.replies:
            lines += [
                f"status {reply.status}",
                *_shown("stdout", reply.stdout),
                *_shown("stderr", reply.stderr),
            ]
        lines += [line for name, data in self.written.items() for line in _shown(name, data)]
        return "\n".join([*lines, *(f"{name} removed" for name in self.removed)])


def _shown(label: str, data: bytes) -> list[str]:
    return [f"{label}: {repr(line)[2:-1]}" for line in data.splitlines(keepends=True)]


@dataclass(frozen=True)
class Case:
    test: Test
    expected: Outcome
    group: str | None
    """Its behaviour. None where it earns nothing: reciting the public source passes it."""


@dataclass(frozen=True)
class HiddenTests:
    cases: tuple[Case, ...]

    def __post_init__(self) -> None:
        if not any(case.group for case in self.cases):
            raise ValueError("there is nothing to test")
        if any(len(case.test.commands) != len(case.expected.replies) for case in self.cases):
            raise ValueError("a command has no expected result")


def case_name(index: int) -> str:
    return f"test_{index + 1:04}"
