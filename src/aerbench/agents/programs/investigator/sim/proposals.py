"""Turns one unexplained trial into candidate laws, by experiment."""

from collections import Counter
from collections.abc import Iterator

from .lab import Lab, Trial
from .rules import Add, Bound, Condition, Law, Point, Say, Set, Share
from .search import approach, crossings, find_boundary, find_condition
from .theory import Theory, settings

_DIVISORS = range(1, 33)
_SHARE_PROBES = 6


def cited(lab: Lab, condition: Condition, point: Point) -> tuple[int, ...]:
    """Runs the trials on both sides of each boundary, and gives their numbers."""
    points = [point, *(side for pair in crossings(condition, point) for side in pair)]
    return tuple(sorted({lab.trial(point).number for point in points}))


def propose_message(theory: Theory, trial: Trial) -> Iterator[Law]:
    lab = theory.lab
    expected = {law.effect for law in theory.laws[""] if law.condition.holds(trial.point)}
    if line := next((line for line in trial.lines if Say(line) not in expected), None):
        condition = find_condition(lab, lambda point: line in lab.trial(point).lines, trial.point)
        yield Law(condition, Say(line), cited(lab, condition, trial.point))


def measure_amounts(theory: Theory, condition: Condition) -> Iterator[Law]:
    """What a known condition adds to each number. Each boundary votes, as another rule may share one."""
    lab = theory.lab
    middle = {**lab.start, **{name: lab.middle(name) for name in lab.ranges}}
    pairs = [
        (lab.trial(inside), lab.trial(outside))
        for plan in lab.random.sample(lab.plans, min(2, len(lab.plans)))
        for inside, outside in crossings(condition, Point(middle, plan))
    ]
    evidence = tuple(sorted({trial.number for pair in pairs for trial in pair}))
    for name in theory.numbers:
        votes = Counter(gap for pair in pairs if (gap := _gap(theory, name, *pair)) is not None)
        if amount := min(votes, key=lambda gap: (-votes[gap], abs(gap)), default=0):
            yield Law(condition, Add(name, amount), evidence)


def _gap(theory: Theory, name: str, first: Trial, second: Trial) -> int | None:
    one, other = (theory.residual(name, theory.laws[name], trial) for trial in (first, second))
    return None if one is None or other is None else one - other


def propose_setting(theory: Theory, name: str, trial: Trial) -> Iterator[Law]:
    lab, before, value = theory.lab, trial.point.values[name], trial.after[name]
    if value == before:
        return
    for law in theory.laws[""]:
        fired = (other for other in lab.trials if law.condition.holds(other.point))
        if law.condition.holds(trial.point) and all(other.after[name] == value for other in fired):
            yield Law(law.condition, Set(name, value), law.evidence)
            return

    def test(point: Point) -> bool | None:
        if settings(theory.laws[name], point):
            return None
        return {value: True, before: False}.get(lab.trial(point).after[name])

    # A rule that this one overrides would show through as soon as it stopped, so those are silenced first.
    quiet = next(
        (other for other in lab.trials if other.after[name] == other.point.values[name] == before), trial
    )
    point = approach(lambda point: lab.trial(point).after[name] == value, trial.point, quiet.point.values)
    condition = find_condition(lab, test, point, fixed={name})
    yield Law(condition, Set(name, value), cited(lab, condition, point))


def _walk(theory: Theory, name: str, trial: Trial) -> tuple[Point, Bound] | None:
    """Walks from a well-predicted trial to this one, as far as the first jump in the number's move."""
    lab, laws = theory.lab, theory.laws[name]
    usual = theory.baselines(name, laws)[trial.point.plan]
    alike = (other for other in lab.trials if other.point.plan == trial.point.plan)
    anchors = [other for other in alike if theory.residual(name, laws, other) == usual]
    if not anchors:
        return None

    def is_usual(point: Point) -> bool:
        return theory.residual(name, laws, lab.trial(point)) == usual

    # In the middle of its range no clamp hides the jump.
    start, end, middle = lab.random.choice(anchors).point, trial.point, {name: lab.middle(name)}
    start = start.moved(middle) if is_usual(start.moved(middle)) else start
    end = end if is_usual(end.moved(middle)) else end.moved(middle)
    return find_boundary(is_usual, start, end)


def propose_amount(theory: Theory, name: str, trial: Trial) -> Iterator[Law]:
    """A jump between neighbouring states is some rule's effect. The rest of its condition keeps the jump."""
    if not (found := _walk(theory, name, trial)):
        return
    lab, (point, bound) = theory.lab, found

    def jump(at: Point) -> int | None:
        sides = (lab.trial(at.moved({bound.name: value})) for value in (bound.edge, bound.outside))
        return _gap(theory, name, *sides)

    if not (amount := jump(point)):
        return
    rest = find_condition(
        lab, lambda at: None if jump(at) is None else jump(at) == amount, point, {bound.name}
    )
    evidence = cited(lab, rest.narrowed(bound), point)
    if abs(amount) == 1 and (share := _share(theory, name, point, bound.name)):
        yield Law(rest, share, evidence)
        return
    # The jump doesn't say on which side the rule fires.
    yield Law(rest.narrowed(bound), Add(name, amount), evidence)
    yield Law(
        rest.narrowed(Bound(bound.name, bound.outside, not bound.upwards)), Add(name, -amount), evidence
    )


def _share(theory: Theory, name: str, point: Point, source: str) -> Share | None:
    """A jump of 1 may be one stair of many."""
    lab = theory.lab
    probes = [point.moved({source: lab.random.choice(lab.ranges[source])}) for _ in range(_SHARE_PROBES)]
    gaps = [(probe, _gap(theory, name, lab.trial(probe), lab.trial(point))) for probe in probes]
    if not any(gap and abs(gap) > 1 for _, gap in gaps):
        return None
    for share in (Share(name, source, divisor, sign) for divisor in _DIVISORS for sign in (1, -1)):
        if all(gap in (None, share.amount_at(probe) - share.amount_at(point)) for probe, gap in gaps):
            return share
    return None
