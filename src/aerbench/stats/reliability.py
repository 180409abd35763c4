"""pass^k, that all of k trials of a task succeed, and pass@k, that at least one does."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

# A full score that was summed from parts may be 0.9999999999999999.
_ROUNDING = 1e-9


def pass_rates(tasks: Sequence[Sequence[float]], pass_at: float) -> tuple[dict[int, float], dict[int, float]]:
    """pass^k and pass@k, for each k up to the fewest trials of any task, so all are over the same tasks."""
    most = min(map(len, tasks))
    tallies = Counter((sum(score >= pass_at - _ROUNDING for score in task), len(task)) for task in tasks)
    every, some = np.zeros(most), np.zeros(most)
    for (passes, trials), count in sorted(tallies.items()):
        every += count * _all_drawn_from(passes, trials, most)
        some += count * (1 - _all_drawn_from(trials - passes, trials, most))
    return _by_k(every / len(tasks)), _by_k(some / len(tasks))


def _all_drawn_from(chosen: int, trials: int, most: int) -> NDArray[np.float64]:
    """C(chosen, k) / C(trials, k) for k = 1 to `most`."""
    drawn = np.arange(most, dtype=np.float64)
    return np.cumprod(np.maximum(chosen - drawn, 0) / (trials - drawn), dtype=np.float64)


def _by_k(rates: NDArray[np.float64]) -> dict[int, float]:
    return {k: float(rate) for k, rate in enumerate(rates, 1)}
