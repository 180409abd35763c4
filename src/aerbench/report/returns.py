"""Return curves: what an arm's episodes would have scored, had they ended at each cost."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from aerbench.core.scores import Point
from aerbench.lab.records import ArmRecord
from aerbench.stats.tradeoffs import budget_slope

RESOURCES = ("actions", "tokens", "seconds")
_STEPS = 20


@dataclass(frozen=True)
class ReturnCurve:
    arm: str
    resource: str
    points: Sequence[tuple[float, float]]
    """The mean score at even steps, from nothing to the most that one of its episodes spent."""
    slope: float | None
    """The score gained for each doubling."""


def return_curves(arms: Sequence[ArmRecord]) -> list[ReturnCurve]:
    """None for an arm that spent none of a resource, or whose submissions were all written at the very end."""
    return [curve for resource in RESOURCES for arm in arms if (curve := _curve(arm, resource))]


def _curve(arm: ArmRecord, resource: str) -> ReturnCurve | None:
    tasks: dict[str, list[Sequence[Point]]] = defaultdict(list)
    for episode in arm.episodes:
        if episode.scores and episode.scores.curve:
            tasks[episode.task].append(episode.scores.curve)
    curves = [curve for some in tasks.values() for curve in some]
    most = max((getattr(curve[-1], resource) or 0 for curve in curves), default=0)
    if not most or all(len(curve) == 1 for curve in curves):
        return None

    def reached(curve: Sequence[Point], cost: float) -> float:
        return next((each.score for each in reversed(curve) if (getattr(each, resource) or 0) <= cost), 0.0)

    points = [
        (cost, round(fmean(fmean(reached(curve, cost) for curve in some) for some in tasks.values()), 6))
        for cost in (most * (step / _STEPS) for step in range(_STEPS + 1))
    ]
    return ReturnCurve(arm.name, resource, points, budget_slope(points))
