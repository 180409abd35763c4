"""A measure against a swept condition, whose points stand at even steps."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from aerbench.lab.ladder.curves import Curve
from aerbench.report.html.axes import Axis, from_zero


@dataclass(frozen=True)
class CurveChart:
    curve: Curve
    colours: Mapping[str, int]

    @cached_property
    def axis(self) -> Axis:
        return from_zero(
            [1, *(value for line in self.curve.lines.values() for value in line if value is not None)]
        )

    @property
    def is_numeric(self) -> bool:
        """Only then does a line between two points mean anything."""
        return all(point[:1].isdigit() for point in self.curve.points)

    @property
    def lines(self) -> dict[str, list[tuple[float, float, float]]]:
        return {
            name: [
                (self.x(n), 100 - self.axis.at(value), value)
                for n, value in enumerate(line)
                if value is not None
            ]
            for name, line in self.curve.lines.items()
        }

    def x(self, place: int) -> float:
        return round(100 * (place + 0.5) / len(self.curve.points), 2)


def curve_charts(curves: Sequence[Curve]) -> list[CurveChart]:
    names = dict.fromkeys(name for curve in curves for name in curve.lines)
    return [CurveChart(curve, {name: number for number, name in enumerate(names)}) for curve in curves]
