"""A task's hidden tests, as they are stored in its private half."""

from collections.abc import Mapping
from dataclasses import dataclass

from aerbench.blueprint import Rule
from aerbench.core.environment import Observation
from aerbench.core.invocation import Invocation


@dataclass(frozen=True)
class Step:
    """One pass over the rules of a command."""

    command: str
    inputs: Mapping[str, str]


@dataclass(frozen=True)
class Case:
    """One run of the program, which names one file, and what the target did."""

    args: tuple[str, ...]
    path: str
    before: bytes | None
    after: bytes | None
    status: int
    stdout: str

    @property
    def invocation(self) -> Invocation:
        return Invocation(self.args, {} if self.before is None else {self.path: self.before})

    def file_after(self, observation: Observation) -> bytes | None:
        return observation.files.get(self.path, self.before)


@dataclass(frozen=True)
class Check:
    """The part of a case's result that one behaviour answers for. The exit status always belongs to it."""

    case: int
    mask: int
    """The bits of the file that must match: bit 8 * offset + i for bit i of a byte."""
    topics: tuple[str, ...]
    """The lines of output that start with one of these must match. The empty topic takes all lines."""
    signed: bool
    """Whether the file must carry the right checksum for what it holds."""


@dataclass(frozen=True)
class Behaviour:
    """Earns its weight only when all its checks pass."""

    name: str
    weight: float
    checks: tuple[Check, ...]
    is_rule: bool

    def __post_init__(self) -> None:
        if not self.checks:
            raise ValueError(f"behaviour {self.name} has no test")


@dataclass(frozen=True)
class HiddenTests:
    cases: tuple[Case, ...]
    behaviours: tuple[Behaviour, ...]
    probe_files: tuple[bytes, ...]
    field_weights: Mapping[str, float]
    given: Mapping[str, tuple[str, ...]]
    """By score, the items that doing nothing or reciting the base gets right. They earn only raw credit."""

    def __post_init__(self) -> None:
        if not (self.behaviours and self.probe_files and self.field_weights):
            raise ValueError("there is nothing to test")
        for behaviour in self.behaviours:
            if not all(0 <= check.case < len(self.cases) for check in behaviour.checks):
                raise ValueError(f"behaviour {behaviour.name} names a case that is missing")


def behaviour_name(rule: Rule) -> str:
    return f"rule {rule.name}"


def same_bits(actual: bytes | None, expected: bytes | None, mask: int) -> bool:
    if not mask:
        return True
    if actual is None or expected is None or len(actual) != len(expected):
        return actual == expected
    return not (int.from_bytes(actual, "little") ^ int.from_bytes(expected, "little")) & mask
