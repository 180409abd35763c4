"""The checks, and what each one found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

CHECKS = {
    "perfect": ("the perfect answer scores 1", "its lowest score"),
    "floor": ("trivial and cheating answers are at the floor", "their highest score"),
    "near misses": ("near misses lose", "the share that do"),
    "equivalents": ("equivalent answers don't lose", "their lowest score"),
    "canary": ("nothing private can be found from the sandbox or in what is shared", "leaks"),
    "repeats": ("making and grading repeat", "the share graded alike twice"),
    "replay": ("the ledgers replay", "episodes replayed"),
    "experiments": ("acting beats reading", "the solver's lead over the reader"),
    "difficulty": ("difficulty rises with the level", "the share of steps that rise"),
    "tie": ("two copies of one agent tie", "their widest gap on a task"),
}
"""By name, what each claims and what its figure is."""


@dataclass(frozen=True)
class Check:
    suite: str
    name: str
    passed: bool | None
    """None where it couldn't be measured, which isn't a pass and doesn't fail the audit."""
    figure: float | None
    detail: str
    """What the figure is and, where the check failed, on what."""


@dataclass(frozen=True)
class Audit:
    passed: bool
    checks: Sequence[Check]
    tasks: Mapping[str, Mapping[int, int]]
    """How many were made, by suite and level."""
    quick: bool


@dataclass(frozen=True)
class Finding:
    """A check before it is given its names."""

    passed: bool | None
    figure: float | None
    detail: str


def unmeasured(reason: str) -> Finding:
    return Finding(None, None, reason)
