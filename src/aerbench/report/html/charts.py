"""Score against cost, and score against budget, as points and lines for the template to draw."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import groupby, pairwise

from aerbench.report.html.axes import Axis, by_doublings, from_zero
from aerbench.report.html.findings import Entrant
from aerbench.report.returns import ReturnCurve, return_curves
from aerbench.stats.tradeoffs import budget_slope, pareto_front

_UNITS = {
    "cost": "dollars",
    "tokens": "tokens",
    "actions": "actions",
    "seconds": "seconds",
    "cpu_seconds": "CPU seconds",
}


@dataclass(frozen=True)
class Point:
    entrant: Entrant
    x: float
    score: float
    colour: int
    dominated: bool = False


@dataclass(frozen=True)
class Series:
    points: Sequence[Point]
    slope: float | None = None


@dataclass(frozen=True)
class Chart:
    unit: str
    axis: Axis
    series: Sequence[Series]
    lines: Sequence[tuple[Point, Point]]
    left_out: Sequence[Entrant] = ()

    @property
    def points(self) -> list[Point]:
        return [point for series in self.series for point in series.points]

    @property
    def stacked(self) -> list[tuple[Point, int]]:
        """In the order of drawing, each with how many will lie on it, up to 3, so that it can show as a ring."""
        spots: Counter[tuple[int, int]] = Counter()
        stacked = []
        for point in sorted(self.points, key=lambda point: point.dominated):
            spot = (round(self.axis.at(point.x) / 2), round(point.score * 50))
            stacked.append((point, min(3, spots[spot])))
            spots[spot] += 1
        return stacked[::-1]


def pareto_charts(entrants: Iterable[Entrant]) -> list[Chart]:
    return [_pareto(group) for group in _by_tasks(entrants) if any(entrant.scored for entrant in group)]


def _pareto(entrants: Sequence[Entrant]) -> Chart:
    enough = min(2, sum(1 for entrant in entrants if entrant.scored))
    resource = next((name for name in ("cost", "tokens") if len(_costs(entrants, name)) >= enough), "actions")
    points = _costs(entrants, resource)
    front = pareto_front({point.entrant.name: (point.x, point.score) for point in points}, (False, True))
    points = [replace(point, dominated=point.entrant.name not in front) for point in points]
    lines = list(pairwise(point for point in points if not point.dominated))
    drawn = {point.entrant.name for point in points}
    left_out = [entrant for entrant in entrants if entrant.name not in drawn]
    axis = from_zero([0, *(point.x for point in points)])
    return Chart(_UNITS[resource], axis, [Series(points)], lines, left_out)


def _costs(entrants: Sequence[Entrant], resource: str) -> list[Point]:
    points = [
        Point(entrant, cost, entrant.summary.score, entrant.number)
        for entrant in entrants
        if entrant.summary.score is not None and (cost := getattr(entrant.summary, resource)) is not None
    ]
    return sorted(points, key=lambda point: point.x)


def budget_charts(entrants: Iterable[Entrant]) -> Iterator[Chart]:
    for group in _by_tasks(entrants):
        for resource, unit in _UNITS.items():
            if series := [_curve(points) for points in _sweeps(group, resource) if len(points) > 1]:
                axis = by_doublings({point.x for one in series for point in one.points})
                yield Chart(unit, axis, series, [pair for one in series for pair in pairwise(one.points)])


def _sweeps(entrants: Sequence[Entrant], resource: str) -> list[list[Point]]:
    """Arms that differ in this limit and in nothing else. A second copy of an arm makes a second line."""
    lines: dict[Hashable, list[Point]] = defaultdict(list)
    copies: Counter[Hashable] = Counter()
    for entrant in entrants:
        limits = asdict(entrant.budget)
        if (limit := limits.pop(resource)) is not None:
            rest = (
                *(entrant.arm.conditions[name] for name in ("agent", "model", "decoding")),
                *entrant.arm.unusual.items(),
                *limits.values(),
            )
            copies[rest, limit] += 1
            if entrant.summary.score is not None:
                lines[rest, copies[rest, limit]].append(
                    Point(entrant, limit, entrant.summary.score, entrant.number)
                )
    return list(lines.values())


def _curve(points: Sequence[Point]) -> Series:
    ordered = sorted((replace(point, colour=points[0].colour) for point in points), key=lambda point: point.x)
    return Series(ordered, budget_slope([(point.x, point.score) for point in ordered]))


def return_charts(entrants: Iterable[Entrant]) -> Iterator[tuple[Axis, list[ReturnCurve]]]:
    for group in _by_tasks(entrants):
        for _, same in groupby(
            return_curves([entrant.arm for entrant in group]), key=lambda each: each.resource
        ):
            curves = list(same)
            yield from_zero([curve.points[-1][0] for curve in curves]), curves


def _by_tasks(entrants: Iterable[Entrant]) -> list[list[Entrant]]:
    groups: dict[Hashable, list[Entrant]] = defaultdict(list)
    for entrant in entrants:
        groups[entrant.task_set].append(entrant)
    return list(groups.values())
