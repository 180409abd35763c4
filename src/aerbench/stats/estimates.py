"""An arm's score, and the difference between two. The unit is the task: its trials are averaged first."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Literal

from scipy.special import ndtri

from aerbench.core.errors import InputError
from aerbench.stats.intervals import Interval, Sample, check_share, mean_interval
from aerbench.stats.reliability import pass_rates
from aerbench.stats.sign_flips import sign_flip_p

Trials = Mapping[str, Sequence[float]]
Verdict = Literal["better", "worse", "no measurable difference"]
UNDECIDED: Verdict = "no measurable difference"

# What the arithmetic of averaging leaves behind is no difference.
_DIGITS = 12


@dataclass(frozen=True)
class Estimate:
    """With no scored task the figures are None; with one task or one cluster, `stderr` is."""

    tasks: int
    episodes: int
    mean: float | None
    stderr: float | None
    interval: Interval | None
    pass_k: dict[int, float]
    pass_at_k: dict[int, float]


@dataclass(frozen=True)
class Comparison:
    """First minus second, on the `tasks` that both have scores for. `unpaired` counts the others.

    The interval leaves out 0 exactly when the verdict is "better" or "worse". Otherwise `rules_out` is
    the size of difference, either way, beyond which it leaves out all.
    """

    tasks: int
    unpaired: int
    difference: float | None
    interval: Interval | None
    p_value: float | None
    verdict: Verdict
    rules_out: float | None
    adjusted_p: float | None = None


def estimate(
    trials: Trials,
    *,
    clusters: Mapping[str, str] | None = None,
    pass_at: float = 1.0,
    solved: Trials | None = None,
    confidence: float = 0.95,
) -> Estimate:
    """`clusters` maps a task to its group of related tasks. A trial passes with `pass_at` or more.

    `solved` is the suite's own mark, 0 or 1 for each trial. It stands in for the full score, which an answer
    that is right but wasn't free never reaches.
    """
    check_share("confidence", confidence)
    means = task_means(trials)
    if not means:
        return Estimate(0, 0, None, None, None, {}, {})
    sample = Sample.of(means, clusters)
    scored = [trials[task] for task in means]
    pass_k, pass_at_k = pass_rates(
        [solved[task] for task in means] if solved and pass_at == 1 else scored, pass_at
    )
    interval = mean_interval(sample, confidence)
    return Estimate(
        len(means), sum(map(len, scored)), sample.mean, sample.stderr, interval, pass_k, pass_at_k
    )


def task_means(trials: Trials) -> dict[str, float]:
    """A task with no scored trial has no mean, and is left out."""
    for task, scores in trials.items():
        if not all(0 <= score <= 1 for score in scores):
            raise InputError(f"task '{task}' has a score outside [0, 1]. Scale the scores to that range.")
    return {task: math.fsum(scores) / len(scores) for task, scores in trials.items() if len(scores)}


def compare(
    first: Trials, second: Trials, *, clusters: Mapping[str, str] | None = None, confidence: float = 0.95
) -> Comparison:
    """Whether `first` is better than `second`, paired by task."""
    check_share("confidence", confidence)
    ours, theirs = task_means(first), task_means(second)
    differences = {task: ours[task] - theirs[task] for task in ours.keys() & theirs.keys()}
    unpaired = len(ours.keys() ^ theirs.keys())
    if not differences:
        return Comparison(0, unpaired, None, None, None, UNDECIDED, None)
    sample = Sample.of(differences, clusters)
    difference = round(sample.mean, _DIGITS) + 0.0
    p_value = sign_flip_p(sample.sums.round(_DIGITS))
    low, high = mean_interval(sample, confidence, low=-1.0)
    found = Comparison(len(differences), unpaired, difference, (low, high), p_value, UNDECIDED, None)
    if p_value >= 1 - confidence or not difference:
        return _undecided(found)
    nearest = _test_based_limit(difference, p_value, confidence)
    if difference > 0:
        return replace(found, verdict="better", interval=(max(low, nearest), high))
    return replace(found, verdict="worse", interval=(low, min(high, nearest)))


def _test_based_limit(difference: float, p_value: float, confidence: float) -> float:
    """Miettinen's limit on the side of 0, which reaches 0 just as the test stops rejecting."""
    return difference * (1 - float(ndtri((1 - confidence) / 2) / ndtri(max(p_value, 1e-300) / 2)))


def _undecided(comparison: Comparison) -> Comparison:
    if comparison.interval is None:
        return comparison
    low, high = min(comparison.interval[0], 0.0), max(comparison.interval[1], 0.0)
    return replace(comparison, verdict=UNDECIDED, interval=(low, high), rules_out=max(-low, high))


def holm(comparisons: Sequence[Comparison], alpha: float = 0.05) -> list[Comparison]:
    """The family in its order, with `adjusted_p`. Where a verdict is withdrawn, the interval grows to 0."""
    check_share("alpha", alpha)
    corrected = list(comparisons)
    tested = sorted((one.p_value, place) for place, one in enumerate(corrected) if one.p_value is not None)
    adjusted = 0.0
    for done, (p_value, place) in enumerate(tested):
        adjusted = max(adjusted, min(1.0, p_value * (len(tested) - done)))
        one = replace(corrected[place], adjusted_p=adjusted)
        corrected[place] = one if adjusted < alpha else _undecided(one)
    return corrected


def compare_all(
    arms: Mapping[str, Trials], *, clusters: Mapping[str, str] | None = None, confidence: float = 0.95
) -> dict[tuple[str, str], Comparison]:
    """Every pair of arms, as one Holm-corrected family."""
    pairs = list(combinations(arms, 2))
    family = [
        compare(arms[first], arms[second], clusters=clusters, confidence=confidence)
        for first, second in pairs
    ]
    return dict(zip(pairs, holm(family, 1 - confidence), strict=True))


def count_losses(family: Mapping[tuple[str, str], Comparison]) -> Counter[str]:
    """For each arm, how many others are measurably better."""
    return Counter(
        second if one.verdict == "better" else first
        for (first, second), one in family.items()
        if one.verdict != UNDECIDED
    )
