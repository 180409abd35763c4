"""A harness's gain over the original, and how much of it a protocol destroys. The unit is the task."""

from dataclasses import dataclass

import numpy as np

from aerbench.lab.evolution.evaluator import ByTask, Grid
from aerbench.lab.evolution.results import Figure, Gain
from aerbench.lab.evolution.terms import RELEASED, Contender, Protocol
from aerbench.stats.intervals import Sample, mean_interval

_DIGITS = 6


@dataclass(frozen=True)
class Gains:
    grid: Grid
    harness: Contender
    original: Contender

    def gain(self, protocol: Protocol) -> ByTask:
        return self.grid.of(self.harness, protocol) - self.grid.of(self.original, protocol)

    def destroyed(self, protocol: Protocol) -> ByTask:
        return (self.gain(RELEASED) - self.gain(protocol)).round(12)

    def under(self, protocol: Protocol) -> Gain:
        return Gain(
            protocol.name,
            mean(self.grid.of(self.original, protocol)),
            mean(self.grid.of(self.harness, protocol)),
            figure(self.gain(protocol), 1),
            None if protocol == RELEASED else figure(self.destroyed(protocol), 2),
        )


def mean(values: ByTask) -> float:
    return round(float(values.mean()), _DIGITS) + 0.0


def figure(values: ByTask, most: float) -> Figure:
    """Of values from `-most` to `most`."""
    low, high = mean_interval(Sample(values, np.ones(len(values))), 0.95, low=-most, high=most)
    return Figure(mean(values), (round(low, _DIGITS), round(high, _DIGITS)))
