"""Verdicts on what a study predicted, by rules that its card fixed before the first episode."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from aerbench.lab.by_task import values_by_place
from aerbench.lab.records import ArmRecord
from aerbench.lab.study import Prediction, Study, Test
from aerbench.lab.verdicts import ALPHA
from aerbench.stats.correlation import correlation_within
from aerbench.stats.sign_flips import sign_flip_p

NOT_MEASURED = "not measured"
_DIGITS = 6


@dataclass(frozen=True)
class Tested:
    rule: str
    result: str = NOT_MEASURED
    """holds, fails, undecided, or not measured."""
    tasks: int = 0
    estimate: float | None = None
    p_value: float | None = None
    interval: tuple[float, float] | None = None

    @property
    def sentence(self) -> str:
        if self.estimate is None:
            return f"{self.rule}: {self.result}."
        doubt = (
            "interval {:+.3f} to {:+.3f}".format(*self.interval) if self.interval else f"p {self.p_value:.3f}"
        )
        return f"{self.rule}: {self.result} ({self.estimate:+,.3f}, {doubt}, tasks {self.tasks:,})."


@dataclass(frozen=True)
class Judged:
    claim: str
    verdict: str
    """supported, refuted, undecided, or not measured."""
    reason: str | None
    """Why it wasn't measured."""
    instrument_check: bool
    tests: tuple[Tested, ...]

    @property
    def sentence(self) -> str:
        if self.reason:
            return f"{'Instrument check: ' * self.instrument_check}{self.claim}: {self.verdict}, as {self.reason}."
        if self.instrument_check:
            return f"Instrument check, which says nothing of models: {self.claim}: {self.verdict}."
        return f"{self.claim}: {self.verdict}."


def judge_predictions(study: Study, arms: Sequence[ArmRecord]) -> list[Judged]:
    return [_judged(prediction, {arm.name: arm for arm in arms}) for prediction in study.predictions]


def _judged(prediction: Prediction, arms: Mapping[str, ArmRecord]) -> Judged:
    """Support takes every test, which needs no correction. Any one refutes, so there they share the level."""
    used = {name for test in prediction.tests for name in (*test.higher, *test.lower) or arms}
    is_check = all(arms[name].is_control for name in used & arms.keys())
    if not used <= arms.keys() or (prediction.needs_model and is_check):
        untested = tuple(Tested(test.rule) for test in prediction.tests)
        return Judged(prediction.claim, NOT_MEASURED, "only a model can test it", is_check, untested)
    strict = ALPHA / len(prediction.tests)
    tests = tuple(
        (_correlation if test.correlates_with else _difference)(test, arms, strict)
        for test in prediction.tests
    )
    results = {test.result for test in tests}
    if "fails" not in results and NOT_MEASURED in results:
        return Judged(prediction.claim, NOT_MEASURED, "too few episodes gave its measure", is_check, tests)
    verdict = "refuted" if "fails" in results else "supported" if results == {"holds"} else "undecided"
    return Judged(prediction.claim, verdict, None, is_check, tests)


def _difference(test: Test, arms: Mapping[str, ArmRecord], strict: float) -> Tested:
    higher, lower = ([_by_place(arms[n], test.measure) for n in side] for side in (test.higher, test.lower))
    places = sorted(set.intersection(*map(set, (*higher, *lower))))
    if not places:
        return Tested(test.rule)
    gaps = np.array([sum(each[at] for each in higher) - sum(each[at] for each in lower) for at in places])
    excess = (gaps - (test.above or 0)).round(_DIGITS)
    p_value = sign_flip_p(excess)
    holds, fails = excess.sum() > 0 and p_value < ALPHA, excess.sum() < 0 and p_value < strict
    return Tested(test.rule, _result(holds, fails), len(places), round(float(gaps.mean()), _DIGITS), p_value)


def _correlation(test: Test, arms: Mapping[str, ArmRecord], strict: float) -> Tested:
    groups = defaultdict(list)
    for arm in arms.values():
        first, second = (_by_place(arm, name) for name in (test.measure, test.correlates_with or ""))
        for place in first.keys() & second.keys():
            groups[place].append((first[place], second[place]))
    pairs = [groups[place] for place in sorted(groups) if len(groups[place]) > 1]
    if (found := correlation_within(pairs)) is None:
        return Tested(test.rule)
    floor, ceiling = (
        -np.inf if test.above is None else test.above,
        np.inf if test.below is None else test.below,
    )
    (low, high), (least, most) = found.interval(ALPHA), found.interval(strict)
    result = _result(floor < low and high < ceiling, most <= floor or ceiling <= least)
    return Tested(test.rule, result, len(pairs), found.value, interval=(low, high))


def _result(holds: bool, fails: bool) -> str:
    return "holds" if holds else "fails" if fails else "undecided"


def _by_place(arm: ArmRecord, measure: str) -> dict[int, float]:
    return {place: fmean(each) for place, each in values_by_place(arm, measure).items()}
