"""What an episode leaves, and what it is worth."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from aerbench.core.files import Tree
from aerbench.core.transform import AS_RELEASED, Transform

AgentOutcome = Literal["submitted", "budget_spent", "context_overflow", "refused", "gave_up", "crashed"]
"""Of the agent's making: graded on what the workspace holds, and counted."""
Outcome = AgentOutcome | Literal["provider_error", "bench_error"]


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
