"""The size of a contrast, paired by task."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from aerbench.lab.by_task import values_by_place
from aerbench.lab.ladder.claims import Contrast
from aerbench.lab.records import ArmRecord
from aerbench.lab.study import Study
from aerbench.lab.tasks import in_turn
from aerbench.lab.verdicts import ALPHA
from aerbench.stats.estimates import compare

_SHARES = ("score", "reliability", "verification_coverage", "compensation_quality", "intention_order")
_DIGITS = 6


@dataclass(frozen=True)
class Effect:
    """Of two shares it is their difference. Of amounts it is (a - b) / (a + b), which is bounded as well."""

    contrast: str
    measure: str
    relative: bool
    tasks: int = 0
    estimate: float | None = None
    interval: tuple[float, float] | None = None

    @property
    def is_shown(self) -> bool:
        return self.interval is not None and self.interval[0] > 0

    @property
    def is_reversed(self) -> bool:
        return self.interval is not None and self.interval[1] < 0

    @property
    def figures(self) -> str:
        if self.estimate is None or self.interval is None:
            return "not measured"
        return "{:+.3f} ({:+.3f} to {:+.3f})".format(self.estimate, *self.interval)

    @property
    def sentence(self) -> str:
        scale = f"{' relative,' * self.relative} on {self.tasks:,} task{'s' * (self.tasks > 1)}" * bool(
            self.tasks
        )
        return f"{self.contrast}: {self.figures}{scale}."


class Arms:
    """Arms on the same tasks, by the names that contrasts use."""

    def __init__(self, study: Study, records: Mapping[str, ArmRecord]) -> None:
        self.study, self.records = study, records
        self._settings = {arm.name: arm.settings for arm in study.arms}
        self._values: dict[tuple[str, str], dict[int, list[float]]] = {}

    def family(self, arm: str, place: int) -> str | None:
        return in_turn(self._settings[self.records[arm].name], place).option("family")

    def values(self, arm: str, measure: str, families: Sequence[str] = ()) -> dict[int, float]:
        """By the task's place. `reliability` is whether all of several trials succeeded."""
        if arm not in self.records:
            return {}
        column = "score" if measure == "reliability" else measure
        if (arm, column) not in self._values:
            self._values[arm, column] = values_by_place(self.records[arm], column)
        trials = {
            p: each
            for p, each in self._values[arm, column].items()
            if not families or self.family(arm, p) in families
        }
        if measure == "reliability":
            whole = {place: each for place, each in trials.items() if len(each) == self.study.trials}
            return {place: float(min(each) >= self.study.pass_at - 1e-9) for place, each in whole.items()}
        return {place: fmean(each) for place, each in trials.items()}

    def mean(self, arm: str, measure: str, families: Sequence[str] = ()) -> float | None:
        values = self.values(arm, measure, families)
        return round(fmean(values.values()), _DIGITS) if values else None

    def effect(self, contrast: Contrast, alpha: float = ALPHA) -> Effect:
        measure, families = contrast.measure, contrast.families
        relative = contrast.lower is not None and not (measure in _SHARES or measure.endswith("_rate"))
        higher = self.values(contrast.higher, measure, families)
        lower = dict.fromkeys(higher, 0.0)
        if contrast.lower:
            lower = self.values(contrast.lower, contrast.lower_measure or measure, families)
        gaps = {
            str(place): _gap(higher[place], lower[place], relative) for place in higher.keys() & lower.keys()
        }
        sides = ({place: [(1 + sign * gap) / 2] for place, gap in gaps.items()} for sign in (1, -1))
        found = compare(*sides, confidence=1 - alpha)
        if found.difference is None or found.interval is None:
            return Effect(contrast.words, measure, relative)
        low, high = (round(end, _DIGITS) + 0.0 for end in found.interval)
        size = round(found.difference, _DIGITS) + 0.0
        return Effect(contrast.words, measure, relative, found.tasks, size, (low, high))


def _gap(higher: float, lower: float, relative: bool) -> float:
    if relative:
        return (higher - lower) / (higher + lower) if higher + lower else 0.0
    return max(-1.0, min(1.0, higher - lower))
