"""The interval for a mean of bounded scores, which holds with few tasks and near the ends of the range."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv

from aerbench.core.errors import InputError

Interval = tuple[float, float]


@dataclass(frozen=True)
class Sample:
    """The independent units: each cluster's sum over its tasks, and its number of tasks."""

    sums: NDArray[np.float64]
    sizes: NDArray[np.float64]

    @classmethod
    def of(cls, values: Mapping[str, float], clusters: Mapping[str, str] | None) -> "Sample":
        """A task that `clusters` doesn't name is a cluster of its own."""
        if not clusters:
            return cls(np.array([values[task] for task in sorted(values)], float), np.ones(len(values)))
        units: dict[tuple[bool, str], list[float]] = {}
        for task in sorted(values):
            units.setdefault((task in clusters, clusters.get(task, task)), []).append(values[task])
        return cls(
            np.array([math.fsum(unit) for unit in units.values()]),
            np.array([float(len(unit)) for unit in units.values()]),
        )

    @property
    def mean(self) -> float:
        return math.fsum(self.sums) / float(self.sizes.sum())

    @property
    def effective_size(self) -> float:
        """Kish's: the number of clusters, or fewer where their sizes differ."""
        return float(self.sizes.sum() ** 2 / (self.sizes**2).sum())

    @property
    def variance_of_mean(self) -> float:
        """Cluster-robust, with no correction for a small sample."""
        return float(((self.sums - self.mean * self.sizes) ** 2).sum() / self.sizes.sum() ** 2)

    @property
    def stderr(self) -> float | None:
        units = len(self.sums)
        return math.sqrt(self.variance_of_mean * units / (units - 1)) if units > 1 else None


def check_share(name: str, value: float) -> None:
    if not 0 < value < 1:
        raise InputError(f"{name} is {value:g}. Give a number above 0 and below 1.")


def mean_interval(sample: Sample, confidence: float, *, low: float = 0.0, high: float = 1.0) -> Interval:
    """Each end allows for one more unit with the worst possible score. On 0/1 scores, Clopper-Pearson."""
    span, size, tail = high - low, sample.effective_size, (1 - confidence) / 2
    mean = (sample.mean - low) / span
    variance = sample.variance_of_mean * size / span**2
    return (
        low + span * _lower_bound(mean, variance, size, tail),
        high - span * _lower_bound(1 - mean, variance, size, tail),
    )


def _lower_bound(mean: float, variance: float, size: float, tail: float) -> float:
    """A quantile of the beta that has the moments of a Dirichlet-weighted mean of the sample and a 0."""
    if mean < 1e-12:
        return 0.0
    centre = mean * size / (size + 1)
    spread = (variance + mean**2) * size / (size + 1) - centre**2
    # Scores in [0, 1] vary by at most centre * (1 - centre); unequal clusters can suggest more.
    strength = max(centre * (1 - centre) / spread, 1.0) * (size + 2) - 1
    return float(betaincinv(centre * strength, (1 - centre) * strength, tail))
