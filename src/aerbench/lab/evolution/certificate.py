"""Bounds on what a harness keeps under the archive and, where the composition is known, under B0."""

import math
from collections.abc import Sequence

from aerbench.lab.evolution.gains import Gains, mean
from aerbench.lab.evolution.results import Bounds, Certificate
from aerbench.lab.evolution.terms import RELEASED, Composition, Protocol
from aerbench.stats.sequential import sequence_interval


def slack(protocols: int, tasks: int, alpha: float) -> float:
    """Hoeffding's, for a mean of values from -2 to 2."""
    return math.sqrt(8 * math.log(4 * protocols / alpha) / tasks)


def certify(
    gains: Gains, archive: Sequence[Protocol], alpha: float, composition: Composition | None
) -> Certificate:
    """Each pair of bounds holds with probability 1 - alpha / 2: each one side of each protocol gets alpha / 4|A|."""
    protocols, tasks = [RELEASED, *archive], len(gains.gain(RELEASED))
    most = max(mean(gains.destroyed(each)) for each in protocols)
    least = min(mean(gains.gain(each)) for each in protocols)
    room, both_sides = slack(len(protocols), tasks, alpha), alpha / (2 * len(protocols))
    highs = [
        sequence_interval(gains.destroyed(each).tolist(), low=-2, high=2, alpha=both_sides)[1]
        for each in archive
    ]
    lows = [
        sequence_interval(gains.gain(each).tolist(), low=-1, high=1, alpha=both_sides)[0]
        for each in protocols
    ]
    if composition and composition.transforms > len(archive):
        composition = None
    return Certificate(
        tasks,
        len(protocols),
        1 - alpha / 2,
        most,
        least,
        round(room, 6),
        _bounds(most + room, least - room / 2, composition),
        _bounds(max([0.0, *highs]), min(lows), composition),
        composition,
    )


def _bounds(most_destroyed: float, least_gain: float, composition: Composition | None) -> Bounds:
    most, least = round(most_destroyed, 6), round(least_gain, 6)
    if composition is None:
        return Bounds(most, least, None, None)
    count, excess = composition.transforms, composition.excess_loss
    return Bounds(
        most,
        least,
        round(count * most + (count - 1) * excess, 6),
        round(least - (count - 1) * (most + excess), 6),
    )
