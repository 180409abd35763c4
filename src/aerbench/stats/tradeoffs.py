"""What success costs: risk, the Pareto front, and score against budget."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import linear_regression

import numpy as np

from aerbench.core.errors import InputError
from aerbench.stats.intervals import check_share


@dataclass(frozen=True)
class Risk:
    """The terms of E[S] + lambda Var(S) + eta CVaR_alpha(S), on total cost S."""

    mean: float
    variance: float
    cvar: float

    def objective(self, variance_weight: float, tail_weight: float) -> float:
        return self.mean + variance_weight * self.variance + tail_weight * self.cvar


def risk(costs: Sequence[float], *, alpha: float = 0.95) -> Risk | None:
    """CVaR is the mean of the costliest 1 - `alpha` of episodes."""
    check_share("alpha", alpha)
    if not len(costs):
        return None
    spent = np.asarray(costs, dtype=np.float64)
    edge = float(np.quantile(spent, alpha, method="inverted_cdf"))
    cvar = edge + float(np.maximum(spent - edge, 0).mean()) / (1 - alpha)
    return Risk(float(spent.mean()), float(spent.var()), cvar)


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
