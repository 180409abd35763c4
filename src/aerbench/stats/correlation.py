"""Whether two measures go together among the arms that met one task."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

LEAST_TASKS = 8
"""A bootstrap over fewer is too sure of itself."""
_RESAMPLES = 4000
_DIGITS = 6


@dataclass(frozen=True)
class Correlation:
    value: float
    resampled: NDArray[np.float64]

    def interval(self, alpha: float) -> tuple[float, float]:
        low, high = np.quantile(self.resampled, [alpha / 2, 1 - alpha / 2]).round(_DIGITS)
        return float(low), float(high)


def correlation_within(tasks: Sequence[Sequence[tuple[float, float]]]) -> Correlation | None:
    """Pearson's, with each task's means taken out, so that hard tasks don't make one. Tasks are resampled whole.

    None for too few tasks, or for a measure that doesn't vary.
    """
    if len(tasks) < LEAST_TASKS:
        return None
    centred = [(np.array(pairs) - np.mean(pairs, axis=0)).round(_DIGITS * 2).T for pairs in tasks]
    sums = np.array([(x @ y, x @ x, y @ y) for x, y in centred])
    if not sums[:, 1:].sum(axis=0).all():
        return None
    draws = np.random.default_rng(0).integers(len(sums), size=(_RESAMPLES, len(sums)))
    totals = np.array([sums.sum(axis=0), *(sums[drawn].sum(axis=0) for drawn in draws)])
    spread = np.sqrt(totals[:, 1] * totals[:, 2])
    values = np.divide(totals[:, 0], spread, out=np.zeros(len(totals)), where=spread > 0)
    return Correlation(round(float(values[0]), _DIGITS), values[1:])
