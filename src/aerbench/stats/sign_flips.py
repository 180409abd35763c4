"""The paired permutation test: if two arms are alike, each difference could as well have the other sign."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtr, ndtr

_MOST_COUNTED = 200
# Divisible by 1 to 6, so the differences between means of a few 0/1 trials lie on the grid.
_GRID = 240


def sign_flip_p(differences: NDArray[np.float64]) -> float:
    """The two-sided p-value: the share of sign patterns whose sum is as far from 0 as the one seen."""
    moved = differences[differences != 0]
    if not len(moved):
        return 1.0
    scaled = moved / np.abs(moved).max()
    if np.all(np.abs(scaled) == 1):
        tail = float(bdtr(min(int((moved > 0).sum()), int((moved < 0).sum())), len(moved), 0.5))
    elif len(moved) <= _MOST_COUNTED:
        tail = _counted_tail(np.rint(scaled * _GRID).astype(np.int64))
    else:
        tail = float(ndtr(-abs(scaled.sum()) / math.sqrt((scaled**2).sum())))
    return min(1.0, 2 * tail)


def _counted_tail(steps: NDArray[np.int64]) -> float:
    """Rounding to a grid treats both signs alike, so the test keeps its level."""
    lighter_side = int(min(steps[steps > 0].sum(), -steps[steps < 0].sum()))
    chances = np.zeros(lighter_side + 1)
    chances[0] = 1.0
    for step in np.abs(steps):
        if step <= lighter_side:
            chances[step:] += chances[: len(chances) - step].copy()
        chances /= 2
    return float(chances.sum())
