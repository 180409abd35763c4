"""Gathers laws into rules, and puts the rules in an order in which running them one by one is right."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, permutations

from .lab import Lab, Trial
from .rules import Add, Condition, Law, Point, Rule, Say, Set, Share
from .theory import Theory

Precedence = set[tuple[int, int]]
"""Pairs of positions in a list of rules, the earlier rule first."""

_CONTEST_DRAWS = 30


def ordered_rules(theory: Theory) -> list[Rule]:
    rules = _rules(theory)
    edges = _witnessed(rules, theory.lab.trials)
    edges |= {
        (one, other) for one, other in permutations(range(len(rules)), 2) if _reads(rules[one], rules[other])
    }
    return [rules[index] for index in in_order(len(rules), edges)]


def in_order(count: int, edges: Precedence) -> list[int]:
    """A topological order. A wrong rule can make a cycle, which is broken where it is weakest."""
    left, order = list(range(count)), []
    while left:
        order.append(min(left, key=lambda index: sum((other, index) in edges for other in left)))
        left.remove(order[-1])
    return order


def stage_contests(theory: Theory) -> None:
    """Makes each pair of rules fire together whose order matters and hasn't been seen."""
    lab, rules = theory.lab, _rules(theory)
    seen = _witnessed(rules, lab.trials)
    for one, other in combinations(range(len(rules)), 2):
        if _stakes(rules[one]) & _stakes(rules[other]) and not {(one, other), (other, one)} & seen:
            points = _meetings(lab, rules[one].condition, rules[other].condition)
            if point := min(
                points, key=lambda at: sum(rule.condition.holds(at) for rule in rules), default=None
            ):
                seen |= _witnessed(rules, [lab.trial(point)])


def _meetings(lab: Lab, one: Condition, other: Condition) -> Iterator[Point]:
    for _ in range(_CONTEST_DRAWS):
        drawn = lab.draw()
        point = Point(drawn.values, one.plan or other.plan or drawn.plan)
        for bound in (*one.bounds, *other.bounds):
            if not bound.holds(point.values[bound.name]):
                point = point.moved({bound.name: bound.edge})
        if one.holds(point) and other.holds(point):
            yield point


def _rules(theory: Theory) -> list[Rule]:
    groups: dict[tuple[Condition, bool], list[Law]] = defaultdict(list)
    learnt = [law for name in (*theory.switches, *theory.numbers, "") for law in theory.laws[name]]
    for law in (*learnt, *_baseline_laws(theory)):
        # A plan's amounts must follow every rule that reads them. What it sets may have to come earlier.
        groups[law.condition, not law.condition.bounds and isinstance(law.effect, Add | Share)].append(law)
    return [
        Rule(
            condition,
            tuple(law.effect for law in laws),
            tuple(sorted({n for law in laws for n in law.evidence})),
        )
        for (condition, _), laws in groups.items()
    ]


def _baseline_laws(theory: Theory) -> Iterator[Law]:
    trials = theory.lab.trials
    for name in theory.numbers:
        laws = theory.laws[name]
        baselines = theory.baselines(name, laws)
        shared = len(set(baselines.values())) == 1
        for plan, amount in list(baselines.items())[: 1 if shared else None]:
            witnesses = (
                t for t in trials if t.point.plan == plan and theory.residual(name, laws, t) == amount
            )
            if amount:
                yield Law(Condition("" if shared else plan), Add(name, amount), (next(witnesses).number,))


def _stakes(rule: Rule) -> set[str]:
    return {effect.name for effect in rule.effects if isinstance(effect, Say | Set)}


def _reads(reader: Rule, writer: Rule) -> bool:
    if len({reader.condition.plan, writer.condition.plan} - {""}) > 1:
        return False
    read = {bound.name for bound in reader.condition.bounds}
    read |= {effect.source for effect in reader.effects if isinstance(effect, Share)}
    return any(effect.name in read for effect in writer.effects)


def _witnessed(rules: Sequence[Rule], trials: Sequence[Trial]) -> Precedence:
    """Messages come out in their rules' order, and of two settings the later one stays."""
    edges: Precedence = set()
    contenders = [(index, rule) for index, rule in enumerate(rules) if _stakes(rule)]
    for trial in trials:
        fired = [
            (index, e)
            for index, rule in contenders
            if rule.condition.holds(trial.point)
            for e in rule.effects
        ]
        speakers = {effect.line: index for index, effect in fired if isinstance(effect, Say)}
        edges.update(combinations([speakers[line] for line in trial.lines if line in speakers], 2))
        setters = [(index, effect) for index, effect in fired if isinstance(effect, Set)]
        for (loser, lost), (winner, won) in permutations(setters, 2):
            if lost.name == won.name and lost.value != won.value == trial.after[won.name]:
                edges.add((loser, winner))
    return edges
