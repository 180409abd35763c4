"""Finds the conjunction under which something happens, by testing groups of variables and bisecting."""

from collections.abc import Callable, Collection, Mapping

from .lab import Lab
from .rules import Bound, Condition, Point

Test = Callable[[Point], bool | None]
"""Whether it happens at a point. None where a clamp or another rule hides the answer."""


def last_true(holds: Callable[[int], bool | None], inside: int, outside: int) -> int:
    """The value nearest to `outside` that holds, given that `inside` does and `outside` doesn't."""
    while abs(outside - inside) > 1:
        middle = (inside + outside) // 2
        inside, outside = (middle, outside) if holds(middle) else (inside, middle)
    return inside


def _halves(changes: Mapping[str, int]) -> tuple[dict[str, int], dict[str, int]]:
    items = list(changes.items())
    return dict(items[: len(items) // 2]), dict(items[len(items) // 2 :])


def spoilers(test: Test, point: Point, changes: Mapping[str, int]) -> list[str]:
    """The changes that are each enough to stop it."""
    if not changes or (verdict := test(point.moved(changes))):
        return []
    if len(changes) == 1:
        return [] if verdict is None else list(changes)
    return [name for half in _halves(changes) for name in spoilers(test, point, half)]


def approach(test: Test, point: Point, changes: Mapping[str, int]) -> Point:
    """Makes as many of the changes as it survives."""
    if test(point.moved(changes)):
        return point.moved(changes)
    for half in _halves(changes) if len(changes) > 1 else ():
        point = approach(test, point, half)
    return point


def find_condition(lab: Lab, test: Test, point: Point, fixed: Collection[str] = ()) -> Condition:
    """From one point at which it happens. The variables in `fixed` are left alone."""
    others = [plan for plan in lab.plans if plan != point.plan]
    verdicts = (test(Point(point.values, plan)) for plan in lab.random.sample(others, len(others)))
    any_plan = next((verdict for verdict in verdicts if verdict is not None), True)
    condition = Condition("" if any_plan else point.plan)
    for upwards in (False, True):
        ends = {name: lab.far(name, not upwards) for name in lab.ranges if name not in fixed}
        pushes = {
            name: end for name, end in ends.items() if not Bound(name, point.values[name], upwards).holds(end)
        }
        for name in spoilers(test, point, pushes):
            condition = condition.narrowed(Bound(name, find_edge(test, point, name, pushes[name]), upwards))
    return condition


def find_edge(test: Test, point: Point, name: str, outside: int) -> int:
    return last_true(lambda value: test(point.moved({name: value})), point.values[name], outside)


def find_boundary(test: Test, inside: Point, outside: Point) -> tuple[Point, Bound]:
    """Walks from a point that passes to one that doesn't. Gives the last to pass, and its bound."""
    changes = [(name, value) for name, value in outside.values.items() if value != inside.values[name]]
    count = last_true(lambda count: test(inside.moved(dict(changes[:count]))), 0, len(changes))
    point, (name, value) = inside.moved(dict(changes[:count])), changes[count]
    edge = find_edge(test, point, name, value)
    return point.moved({name: edge}), Bound(name, edge, upwards=value < edge)


def crossings(condition: Condition, point: Point) -> list[tuple[Point, Point]]:
    """For each bound, `point` moved to the condition's corner, and to just outside that bound."""
    corner = Point(point.values, condition.plan or point.plan)
    corner = corner.moved({bound.name: bound.edge for bound in condition.bounds})
    return [(corner, corner.moved({bound.name: bound.outside})) for bound in condition.bounds]
