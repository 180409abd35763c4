"""A task's hidden tests, as they are stored in its private half."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, get_args

from aerbench.blueprint import Rule
from aerbench.core.environment import Observation
from aerbench.core.files import Files
from aerbench.core.invocation import Invocation

Kind = Literal[
    "seen_like", "boundary", "combination", "negative_control", "mutation", "metamorphic", "whole_trace"
]
KINDS: tuple[Kind, ...] = get_args(Kind)

_MAX_WEIGHT = 10**6
ALL_BITS = -1
ALL_LINES = ("",)


@dataclass(frozen=True)
class Case:
    """One run of the program, and what the target did."""

    args: tuple[str, ...]
    before: Files
    changed: Files
    status: int
    stdout: str

    @property
    def invocation(self) -> Invocation:
        return Invocation(self.args, self.before)

    def after(self, name: str, written: Files | None = None) -> bytes | None:
        """A file as the target left it, or as a run that wrote these files did."""
        return (self.changed if written is None else written).get(name, self.before.get(name))

    @classmethod
    def of(cls, invocation: Invocation, seen: Observation) -> "Case":
        changed = {name: data for name, data in seen.files.items() if invocation.files.get(name) != data}
        return cls(invocation.args, invocation.files, changed, seen.status, text_of(seen.stdout))


@dataclass(frozen=True)
class Check:
    """The part of a case's result that one behaviour answers for. The exit status always belongs to it."""

    case: int
    kind: Kind
    bits: Mapping[str, int] = field(default_factory=dict)
    """By file, the bits that must match: bit 8 * offset + i for bit i of a byte."""
    topics: tuple[str, ...] = ()
    """The lines of output that start with one of these must match."""
    signed: bool = False
    """Whether the subject must carry the right checksum for what it holds."""
    then: int | None = None
    """Where many files are right: a case that reads the subject. The target runs it on the subject that the
    submission wrote, and `bits` and `topics` judge that run."""
    at_most: int | None = None
    """The most bytes that the subject may have."""


@dataclass(frozen=True)
class Behaviour:
    """Earns its weight only when all its checks pass."""

    name: str
    weight: float
    checks: tuple[Check, ...]
    rule: str | None = None
    """The rule that it answers for. Its own behaviours must notice each of that rule's near misses."""
    judged: bool = False
    """Whether a specification is judged on it too, by the files that it predicts."""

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
        if len({behaviour.name for behaviour in self.behaviours}) < len(self.behaviours):
            raise ValueError("two behaviours have one name")
        weights = (*self.field_weights.values(), *(behaviour.weight for behaviour in self.behaviours))
        if not all(0 <= weight <= _MAX_WEIGHT for weight in weights):
            raise ValueError(f"a weight is not from 0 to {_MAX_WEIGHT:,}")
        for behaviour in self.behaviours:
            named = [number for check in behaviour.checks for number in (check.case, check.then or 0)]
            if not all(0 <= number < len(self.cases) for number in named):
                raise ValueError(f"behaviour {behaviour.name} names a case that is missing")


def rule_behaviour(rule: Rule, weight: float, checks: tuple[Check, ...], part: str = "") -> Behaviour:
    """`part` tells apart the behaviours of a rule that has several."""
    return Behaviour(f"rule {rule.name}{part and f': {part}'}", weight, checks, rule.name, judged=True)


def text_of(output: bytes) -> str:
    return output.decode(errors="backslashreplace")


def same_bits(actual: bytes | None, expected: bytes | None, mask: int) -> bool:
    if actual == expected or not mask:
        return True
    if actual is None or expected is None or len(actual) != len(expected):
        return False
    return not (int.from_bytes(actual, "little") ^ int.from_bytes(expected, "little")) & mask
