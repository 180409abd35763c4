"""What success costs: risk, the Pareto front, and score against budget."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import linear_regression

import numpy as np

from aerbench.core.errors import InputError
from aerbench.stats.estimates import Trials, estimate
from aerbench.stats.intervals import Interval, check_share


@dataclass(frozen=True)
class Risk:
    """`objective` is E[S] + lambda Var(S) + eta CVaR_alpha(S), on total cost S."""

    mean: float
    variance: float
    cvar: float
    objective: float


@dataclass(frozen=True)
class BudgetPoint:
    budget: float
    score: float
    interval: Interval


@dataclass(frozen=True)
class BudgetCurve:
    """`slope` is the score gained for each doubling of the budget, by least squares."""

    points: tuple[BudgetPoint, ...]
    slope: float | None


def risk(
    costs: Sequence[float], *, alpha: float = 0.95, variance_weight: float = 0.0, tail_weight: float = 0.0
) -> Risk | None:
    """CVaR is the mean of the costliest 1 - `alpha` of episodes. The weights are lambda and eta."""
    check_share("alpha", alpha)
    if not len(costs):
        return None
    spent = np.asarray(costs, dtype=np.float64)
    edge = float(np.quantile(spent, alpha, method="inverted_cdf"))
    cvar = edge + float(np.maximum(spent - edge, 0).mean()) / (1 - alpha)
    mean, variance = float(spent.mean()), float(spent.var())
    return Risk(mean, variance, cvar, mean + variance_weight * variance + tail_weight * cvar)


def pareto_front(points: Mapping[str, Sequence[float]], larger_is_better: Sequence[bool]) -> list[str]:
    """The names, in their order, of the points that no other matches on every axis and beats on one."""
    for name, point in points.items():
        if len(point) != len(larger_is_better):
            raise InputError(
                f"'{name}' has {len(point)} values. Give one for each of {len(larger_is_better)} axes."
            )
    signs = np.where(larger_is_better, 1.0, -1.0)
    merits = np.array([signs * np.asarray(point) for point in points.values()])
    return [
        name
        for name, merit in zip(points, merits, strict=True)
        if not ((merits >= merit).all(axis=1) & (merits > merit).any(axis=1)).any()
    ]


def cost_to_reach(points: Sequence[tuple[float, float]], target: float) -> float | None:
    """The least cost at which (cost, success) points, joined by lines, reach `target`. None if they never do."""
    curve = sorted(points)
    if curve and curve[0][1] >= target:
        return curve[0][0]
    for (cheap, below), (dear, above) in pairwise(curve):
        if above >= target:
            return cheap + (dear - cheap) * (target - below) / (above - below)
    return None


def budget_slope(points: Sequence[tuple[float, float]]) -> float | None:
    """The score gained for each doubling, from (budget, score) points. It takes two budgets above 0."""
    funded = [(math.log2(budget), score) for budget, score in points if budget > 0]
    if len({doublings for doublings, _ in funded}) < 2:
        return None
    return linear_regression([doublings for doublings, _ in funded], [score for _, score in funded]).slope


def budget_curve(runs: Mapping[float, Trials], *, clusters: Mapping[str, str] | None = None) -> BudgetCurve:
    """One arm's score at each budget. A budget with no score has no point."""
    estimates = ((budget, estimate(runs[budget], clusters=clusters)) for budget in sorted(runs))
    points = tuple(
        BudgetPoint(budget, found.mean, found.interval)
        for budget, found in estimates
        if found.mean is not None and found.interval is not None
    )
    return BudgetCurve(points, budget_slope([(point.budget, point.score) for point in points]))
