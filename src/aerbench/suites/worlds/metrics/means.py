"""Means that may have nothing to stand on."""

from collections.abc import Iterable
from statistics import fmean

Measures = dict[str, float | None]


def mean(values: Iterable[float | None]) -> float | None:
    """Of those that aren't None. Of truth values it is the share that are true."""
    known = [value for value in values if value is not None]
    return fmean(known) if known else None
