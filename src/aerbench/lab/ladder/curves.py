"""How each harness fares as one condition of a study is swept."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from aerbench.lab.ladder.effects import Arms
from aerbench.lab.records import ArmRecord
from aerbench.lab.study import Arm, Study
from aerbench.stats.tradeoffs import cost_to_reach

_MEASURES = {
    "horizon": ("score", "reliability", "goal_drift", "total_cost", "tokens_an_action"),
    "series": ("score", "later_search_cost", "repeated_failure_rate", "stale_action_rate", "memory_cost"),
    "volatility": ("score", "attractor_depth", "return_rate", "revision_rate"),
    "evidence": ("score", "goal_rewrites", "return_rate", "revision_rate"),
    "protocol": ("score", "total_cost"),
}
TARGETS = (0.5, 0.8, 0.95)


@dataclass(frozen=True)
class Curve:
    axis: str
    measure: str
    points: Sequence[str]
    lines: Mapping[str, Sequence[float | None]]
    """Each agent's mean at each point."""


@dataclass(frozen=True)
class Price:
    """The total cost at which an agent reaches each score, along a sweep of its budget."""

    agent: str
    costs: Mapping[float, float | None]


def curves_of(study: Study, records: Sequence[ArmRecord]) -> list[Curve]:
    arms = Arms(study, {record.name: record for record in records})
    curves = []
    for axis, measures in _MEASURES.items():
        lines = dict(_lines(study, records, axis))
        points = list(dict.fromkeys(point for line in lines.values() for point in line))
        with suppress(ValueError):
            points = sorted(points, key=float)
        for measure in measures:
            means = {
                name: [_mean(arms, line[point], measure) if point in line else None for point in points]
                for name, line in lines.items()
            }
            if drawn := {name: line for name, line in means.items() if set(line) != {None}}:
                curves.append(Curve(axis, measure, points, drawn))
    return curves


def prices_of(study: Study, records: Sequence[ArmRecord]) -> list[Price]:
    arms, prices = Arms(study, {record.name: record for record in records}), []
    for name, line in _lines(study, records, "budget"):
        means = ((arms.mean(arm, "total_cost"), arms.mean(arm, "score")) for arm in line.values())
        if points := [(cost, score) for cost, score in means if cost is not None and score is not None]:
            prices.append(Price(name, {target: cost_to_reach(points, target) for target in TARGETS}))
    return prices


def _lines(study: Study, records: Sequence[ArmRecord], axis: str) -> Iterator[tuple[str, dict[str, str]]]:
    """The names of the arms that differ in this alone, by their point."""
    if study.suite != "worlds":
        return
    lines: dict[tuple[str, ...], dict[str, str]] = defaultdict(dict)
    for arm, record in zip(study.arms, records, strict=True):
        conditions = _conditions(arm, record)
        if (point := conditions.pop(axis, None)) is not None:
            lines[tuple(conditions.values())].setdefault(point, arm.name)
    for line in lines.values():
        if len(line) > 1:
            first, *others = (name.split() for name in line.values())
            shared = " ".join(word for word in first if all(word in other for other in others))
            yield shared or " ".join(first), line


def _conditions(arm: Arm, record: ArmRecord) -> dict[str, str]:
    return {**record.conditions, "tasks": str(arm.settings.level), **dict(arm.settings.options)}


def _mean(arms: Arms, arm: str, measure: str) -> float | None:
    if measure != "tokens_an_action":
        return arms.mean(arm, measure)
    tokens, actions = arms.mean(arm, "tokens"), arms.mean(arm, "actions")
    return round(tokens / actions, 1) if tokens and actions else None
