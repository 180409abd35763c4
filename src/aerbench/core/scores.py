"""What an episode leaves, and what it is worth."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from aerbench.core.files import Tree
from aerbench.core.transform import AS_RELEASED, Transform

AgentOutcome = Literal["submitted", "budget_spent", "context_overflow", "refused", "gave_up", "crashed"]
"""Of the agent's making: graded on what the workspace holds, and counted."""
Outcome = AgentOutcome | Literal["provider_error", "bench_error"]
SEVEN_SCORES = (
    "representation",
    "semantics",
    "judgment",
    "fidelity",
    "falsification",
    "calibration",
    "efficiency",
)
MAX_PROBLEMS = 50
_MAX_PROBLEM_CHARACTERS = 400
_DIGITS = 6
_LEAST_UNDERSTOOD = 0.5


@dataclass(frozen=True)
class Record:
    submission: Tree
    ledger: Path | None = None
    """None for a submission that is graded on its own."""
    ledger_hash: str | None = None
    transform: Transform = AS_RELEASED
    """Through which the ledger's actions were made."""


@dataclass(frozen=True)
class Point:
    """What an episode would have scored, had it ended at these costs."""

    actions: int
    tokens: int | None
    seconds: float
    score: float
    scores: Mapping[str, float | None]


@dataclass(frozen=True)
class Scores:
    """Each score is in [0, 1]. None is "not measured", which 0 never stands for."""

    score: float
    scores: Mapping[str, float | None]
    measures: Mapping[str, float | None]
    """Figures that stand beside the scores and don't enter `score`."""
    solved: bool
    problems: tuple[str, ...]
    """What was wrong with the submission's form. Safe to share: it holds no truth."""
    curve: tuple[Point, ...] = ()
    """The return curve, which ends on what was handed in. Empty with no ledger, or where a suite draws none."""
    tests: Mapping[str, bool] = field(default_factory=dict)
    """Whether each hidden test passed, by a name that tells nothing of it. Only for rebuilt real programs."""


def efficiency(understood: float, share_spent: float) -> float:
    """To have spent little on understanding nothing is no merit."""
    return understood * (1 - share_spent) if understood >= _LEAST_UNDERSTOOD else 0.0


def rounded(figures: Mapping[str, float | None]) -> dict[str, float | None]:
    return {name: None if value is None else round(float(value), _DIGITS) for name, value in figures.items()}


def shortened(problems: Sequence[str]) -> tuple[str, ...]:
    """Bounded, and valid text whatever bytes a file's name held."""
    shown = [
        problem[:_MAX_PROBLEM_CHARACTERS].encode(errors="backslashreplace").decode()
        for problem in problems[:MAX_PROBLEMS]
    ]
    return (
        (*shown, f"and {len(problems) - MAX_PROBLEMS:,} more")
        if len(problems) > MAX_PROBLEMS
        else tuple(shown)
    )
