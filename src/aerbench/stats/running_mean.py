"""The mean of any number of values, in constant memory."""

import math

_MOST_HELD = 1024


class RunningMean:
    """It rounds once for each thousand values, so a short series gives just what `fmean` does."""

    def __init__(self) -> None:
        self._count = 0
        self._parts: list[float] = []

    def add(self, value: float) -> None:
        if len(self._parts) == _MOST_HELD:
            self._parts = [math.fsum(self._parts)]
        self._parts.append(value)
        self._count += 1

    @property
    def mean(self) -> float:
        return math.fsum(self._parts) / self._count
