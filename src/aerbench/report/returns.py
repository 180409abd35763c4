"""Return curves: what an arm's episodes would have scored, had they ended at each cost."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from aerbench.core.scores import Point
from aerbench.lab.records import ArmRecord
from aerbench.stats.running_mean import RunningMean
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
    found = [_curves(arm) for arm in arms]
    return [curves[resource] for resource in RESOURCES for curves in found if resource in curves]


def _curves(arm: ArmRecord) -> dict[str, ReturnCurve]:
    means = {
        resource: [(most * (step / _STEPS), RunningMean()) for step in range(_STEPS + 1)]
        for resource, most in _most_spent(arm).items()
    }
    for episodes in arm.by_task() if means else ():
        if curves := [each.scores.curve for each in episodes if each.scores and each.scores.curve]:
            for resource, steps in means.items():
                for cost, mean in steps:
                    mean.add(fmean([_reached(curve, resource, cost) for curve in curves]))
    lines = {name: [(cost, round(each.mean, 6)) for cost, each in steps] for name, steps in means.items()}
    return {name: ReturnCurve(arm.name, name, points, budget_slope(points)) for name, points in lines.items()}


def _most_spent(arm: ArmRecord) -> dict[str, float]:
    """Of each resource that has a curve."""
    most, has_steps = dict.fromkeys(RESOURCES, 0.0), False
    for episode in arm.episodes:
        if episode.scores and (curve := episode.scores.curve):
            most = {name: max(cost, getattr(curve[-1], name) or 0) for name, cost in most.items()}
            has_steps |= len(curve) > 1
    return {name: cost for name, cost in most.items() if cost and has_steps}


def _reached(curve: Sequence[Point], resource: str, cost: float) -> float:
    return next((each.score for each in reversed(curve) if (getattr(each, resource) or 0) <= cost), 0.0)
