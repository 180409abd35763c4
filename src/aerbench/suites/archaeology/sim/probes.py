"""Where to probe each rule: on both sides of each of its boundaries, with the other rules out of the way."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice

from aerbench.blueprint import Rule
from aerbench.core.keys import Stream
from aerbench.suites.archaeology.examiner import Examiner
from aerbench.suites.archaeology.hidden import Kind
from aerbench.suites.archaeology.shapes import Bound, shape_of
from aerbench.suites.archaeology.world import interior, is_flag

_PLAIN_PROBES = 3


@dataclass(frozen=True)
class Region:
    """A set of states and inputs. A variable that it doesn't name is free."""

    values: Mapping[str, range] = field(default_factory=dict)
    choices: Mapping[str, frozenset[str]] = field(default_factory=dict)

    def meets(self, other: "Region") -> bool:
        """Quickest on the region that names fewer variables."""
        return all(
            ours.start < theirs.stop and theirs.start < ours.stop
            for name, ours in self.values.items()
            if (theirs := other.values.get(name))
        ) and all(options & other.choices.get(name, options) for name, options in self.choices.items())

    def meet(self, other: "Region") -> "Region | None":
        values, choices = dict(self.values), dict(self.choices)
        for name, theirs in other.values.items():
            ours = values.get(name, theirs)
            values[name] = range(max(ours.start, theirs.start), min(ours.stop, theirs.stop))
            if not values[name]:
                return None
        for name, options in other.choices.items():
            choices[name] = choices.get(name, options) & options
            if not choices[name]:
                return None
        return Region(values, choices)

    def narrowed(self, *wishes: "Region") -> "Region":
        """Narrowed by the first wish that it can meet, if any."""
        return next((self.meet(wish) or self for wish in wishes if wish.meets(self)), self)

    def moved(self, name: str, values: range) -> "Region":
        return replace(self, values={**self.values, name: _ascending(values)})


def _ascending(values: range) -> range:
    return values if values.step > 0 else values[::-1]


def _at(value: int) -> range:
    return range(value, value + 1)


class Prober:
    def __init__(self, examiner: Examiner, stream: Stream) -> None:
        self._examiner = examiner
        self._stream = stream
        self._world = examiner.world
        self._rules = examiner.world.own_rules
        self._shapes = [shape_of(rule) for rule in self._rules]
        self._silent: dict[int, list[Region]] = {}

    def regions(self, index: int, stale: Rule | None) -> list[tuple[Kind, Region]]:
        """One region for each probe of the rule. `stale` is the manual's version of it."""
        rivals = self._rivals(index)
        variants = list(self._variants(index, stale)) if not self._shapes[index].clamps else []
        variants += [("boundary", region) for region in self._clamp_variants(index)]
        regions = [(kind, self._quieted(self._settled(index, region), rivals)) for kind, region in variants]
        if self._shapes[index].settings:
            regions.append(("combination", self._contested(index, rivals)))
        return regions

    def _firing(self, index: int) -> Region:
        shape = self._shapes[index]
        return Region(
            {bound.name: _ascending(bound.inside(self._world.values(bound.name))) for bound in shape.bounds},
            {name: frozenset([choice]) for name, choice in shape.choices.items()},
        )

    def _variants(self, index: int, stale: Rule | None) -> Iterator[tuple[Kind, Region]]:
        firing, shape = self._firing(index), self._shapes[index]
        old_edges = {bound.name: bound.edge for bound in shape_of(stale).bounds} if stale else {}
        for _ in range(1 if shape.bounds else _PLAIN_PROBES):
            yield "combination", firing
        for bound in shape.bounds:
            values = self._world.values(bound.name)
            inside, outside = bound.inside(values), bound.outside(values)
            yield "boundary", firing.moved(bound.name, outside[:1])
            if not is_flag(values):
                yield "boundary", firing.moved(bound.name, inside[:1])
                yield "negative_control", firing.moved(bound.name, outside[len(outside) // 2 :])
                if old_edges.get(bound.name, values.stop) in values:
                    yield "mutation", firing.moved(bound.name, _at(old_edges[bound.name]))
        for name, choice in shape.choices.items():
            others = {name: self._other_choices(index, name, choice)}
            yield "negative_control", replace(firing, choices={**firing.choices, **others})

    def _clamp_variants(self, index: int) -> Iterator[Region]:
        clamps = self._shapes[index].clamps
        for beyond in (0, 1, self._stream.between(2, 9)):
            for ends in (
                {name: values[-1] + beyond for name, values in clamps.items()},
                {name: values[0] - beyond for name, values in clamps.items()},
            ):
                if stored := {
                    name: _at(end) for name, end in ends.items() if self._examiner.can_store(name, end)
                }:
                    yield Region(stored)
        for name, values in clamps.items():
            if not self._examiner.can_store(name, values[0] - 1):
                yield from islice(self._pushes_below(name, values[0]), 1)

    def _pushes_below(self, name: str, floor: int) -> Iterator[Region]:
        """Where a rule lowers the variable from its floor, for one whose file can't hold anything lower."""
        lowering = [index for index, shape in enumerate(self._shapes) if name in shape.lowered]
        for index in sorted(lowering, key=lambda index: len(self._shapes[index].bounds)):
            if region := self._firing(index).meet(Region({name: _at(floor)})):
                yield region

    def _settled(self, index: int, region: Region) -> Region:
        """Starts what the rule changes where the change will show."""
        settings = self._shapes[index].settings
        for name in sorted(self._examiner.program.writes(index)):
            values = self._world.values(name)
            if name in settings:
                start = _at(values[-1] if settings[name] == values[0] else values[0])
            else:
                start = interior(values)
            region = region.narrowed(Region({name: start}))
        return region

    def _rivals(self, index: int) -> list[int]:
        """The other rules of its command that change what it changes or copies."""
        program, rule = self._examiner.program, self._rules[index]
        tested = {bound.name for bound in self._shapes[index].bounds}
        concerns = program.writes(index) | (program.reads(index) - tested)
        return [
            other
            for other, rival in enumerate(self._rules)
            if other != index
            and rival.command == rule.command
            and not concerns.isdisjoint(program.writes(other))
        ]

    def _quieted(self, region: Region, rivals: list[int]) -> Region:
        # Rivals that a choice alone triggers have only one way to be silenced, so they go first.
        for rival in sorted(rivals, key=lambda rival: len(self._shapes[rival].bounds)):
            region = region.narrowed(*self._silences(rival))
        return region

    def _silences(self, index: int) -> list[Region]:
        if index not in self._silent:
            self._silent[index] = list(self._silent_regions(index))
        return self._silent[index]

    def _silent_regions(self, index: int) -> Iterator[Region]:
        """Regions where the rule doesn't fire, first those where it wouldn't even with a badly wrong threshold."""
        shape = self._shapes[index]
        for name, choice in shape.choices.items():
            yield Region(choices={name: self._other_choices(index, name, choice)})
        bounds: list[Bound] = sorted(shape.bounds, key=lambda bound: len(self._world.values(bound.name)))
        for distance in (0.8, 0.4, 0.1, 0):
            for bound in bounds:
                outside = bound.outside(self._world.values(bound.name))
                yield Region().moved(bound.name, outside[int(distance * len(outside)) :])

    def _contested(self, index: int, rivals: list[int]) -> Region:
        """Where the earlier rules that it overrides fire too, which tests its priority."""
        region = self._firing(index)
        for rival in rivals:
            if rival < index and self._shapes[rival].settings:
                region = region.narrowed(self._firing(rival))
            else:
                region = region.narrowed(*self._silences(rival))
        return region

    def _other_choices(self, index: int, name: str, choice: str) -> frozenset[str]:
        return frozenset(self._world.words(self._rules[index].command, name)) - {choice}
