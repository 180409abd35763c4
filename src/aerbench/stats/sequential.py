"""A betting confidence sequence: the hedged capital process of Waudby-Smith and Ramdas."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from aerbench.core.errors import InputError
from aerbench.stats.intervals import check_share

_MOST_STAKED = 0.75
_HALVINGS = 30


def sequence_interval(
    values: Sequence[float], *, low: float, high: float, alpha: float
) -> tuple[float, float]:
    """An interval for the mean. The chance that it ever misses, however often one looks, is at most `alpha`.

    The values are independent, one for each task or cluster, in an order that doesn't depend on them.
    """
    check_share("alpha", alpha)
    if not (low < high and all(low <= value <= high for value in values)):
        raise InputError(f"[{low:g}, {high:g}] is empty or leaves out a value. Give the scores' whole range.")
    span = high - low
    scores = (np.asarray(values, dtype=np.float64) - low) / span
    ends = low + span * _lower_bound(scores, alpha / 2), high - span * _lower_bound(1 - scores, alpha / 2)
    return min(ends), max(ends)


def _lower_bound(scores: NDArray[np.float64], alpha: float) -> float:
    """The largest mean against which betting on higher scores has multiplied the capital by 1 / alpha."""
    bets = _bets(scores, alpha)
    refuted, standing = 0.0, 1.0
    for _ in range(_HALVINGS):
        mean = (refuted + standing) / 2
        # The most that it ever was, so that a mean once refuted stays refuted as more values come.
        growth = np.log1p(np.minimum(bets, _MOST_STAKED / mean) * (scores - mean)).cumsum().max(initial=0)
        refuted, standing = (mean, standing) if growth >= -math.log(alpha) else (refuted, mean)
    return refuted


def _bets(scores: NDArray[np.float64], alpha: float) -> NDArray[np.float64]:
    """Each bet is sized from the scores before it alone, which is what keeps the game fair."""
    turns = np.arange(1, len(scores) + 1, dtype=np.float64)
    means = (0.5 + np.cumsum(scores)) / (turns + 1)
    variances = (0.25 + np.cumsum((scores - means) ** 2)) / (turns + 1)
    before = np.concatenate(([0.25], variances))[:-1]
    bets: NDArray[np.float64] = np.sqrt(-2 * math.log(alpha) / (before * turns * np.log1p(turns)))
    return bets
