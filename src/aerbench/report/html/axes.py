"""Places along a plot's axis, in percent, so that a plot stretches while its text keeps its size."""

import math
from collections.abc import Collection
from dataclasses import dataclass


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: tuple[float, ...]
    logarithmic: bool = False

    def at(self, value: float) -> float:
        if self.logarithmic:
            return round(100 * math.log(value / self.low) / math.log(self.high / self.low), 2)
        return round(100 * (value - self.low) / (self.high - self.low), 2)


def from_zero(values: Collection[float]) -> Axis:
    most = max(values) or 4
    power = 10.0 ** math.floor(math.log10(most / 4))
    step = next(power * factor for factor in (1, 2, 5, 10, 20) if 4 * power * factor >= most)
    steps = math.ceil(most / step)
    return Axis(0, steps * step, tuple(step * count for count in range(steps + 1)))


def by_doublings(values: Collection[float]) -> Axis:
    """Ticks stand at the values, but for those that would crowd. A value of 0 makes the axis linear."""
    if min(values) <= 0:
        return from_zero(values)
    bare = Axis(min(values) / 1.15, max(values) * 1.15, (), logarithmic=True)
    ticks: list[float] = []
    for value in sorted(values):
        if not ticks or bare.at(value) - bare.at(ticks[-1]) > 12:
            ticks.append(value)
    return Axis(bare.low, bare.high, tuple(ticks), logarithmic=True)


def short(value: float) -> str:
    for size, letter in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if value >= size:
            return f"{value / size:.4g}{letter}"
    return f"{value:.4g}"
