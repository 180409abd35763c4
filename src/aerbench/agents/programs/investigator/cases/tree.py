"""For each word, splits the states until one case explains each part, and finds each split by experiment."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from ..fields import Field, with_values
from ..sim.extremes import FLAG
from ..sim.game import Game
from ..sim.lab import Trial
from ..sim.rules import Bound, Condition, Point
from ..sim.search import find_boundary
from ..target import Run
from .fitting import Case, fit
from .variables import Variables

_MOST_LEAVES = 400


@dataclass(eq=False)
class Leaf:
    word: str
    region: Mapping[str, range]
    """Of the variables that it was split on."""
    trials: list[Trial] = field(default_factory=list)
    """Those that one case explains."""
    case: Case | None = None
    edges: tuple[int, ...] = ()
    """The experiments on either side of its splits."""
    is_doubtful: bool = False
    repeats: int = 0
    """Draws that gave an old trial. A small part may have no more."""

    def wants(self, trials: int) -> bool:
        return len(self.trials) + self.repeats < trials and not self.is_doubtful

    def holds(self, point: Point) -> bool:
        return all(point.values[name] in values for name, values in self.region.items())

    def condition(self, ranges: Mapping[str, range]) -> Condition:
        bounds = []
        for name, values in self.region.items():
            bounds += [Bound(name, values[0], True)] * (values[0] > ranges[name][0])
            bounds += [Bound(name, values[-1], False)] * (values[-1] < ranges[name][-1])
        return Condition(self.word, tuple(bounds))


class Forest:
    def __init__(self, game: Game, variables: Variables) -> None:
        self.variables = variables
        self._game = game
        self._trials: dict[int, Trial] = {}
        self._unplaced: list[Trial] = []
        codes = {name: values for name, values in variables.ranges.items() if not variables.is_amount(name)}
        name = max(codes, key=lambda name: len(codes[name]), default="")
        parts = (
            [{name: range(value, value + 1)} for value in codes[name]]
            if len(codes.get(name, ())) > 3
            else [{}]
        )
        self.leaves = [Leaf(word, part) for word in game.interface.plans for part in parts]

    def grow(self, trials: int) -> None:
        """Until each leaf has this many trials that its case explains."""
        while leaf := next((each for each in self.leaves if each.wants(trials)), None):
            made = len(self._trials)
            self._trial(self._any_point(leaf))
            leaf.repeats += len(self._trials) == made
            while self._unplaced:
                self._place(self._unplaced.pop(0))

    def _any_point(self, leaf: Leaf) -> Point:
        """Now and then at an end, where a narrow case or a limit shows."""
        choice, spans = self._game.random.choice, {**self.variables.ranges, **leaf.region}
        values = {
            name: choice((span[0], span[-1], *(choice(span) for _ in range(6))))
            for name, span in spans.items()
        }
        return Point(values, leaf.word)

    def _trial(self, point: Point) -> Trial:
        game, fields = self._game, self.variables.fields
        run = game.run(game.interface.play, with_values(game.start, fields, point.values), point.plan)
        if run.number not in self._trials:
            for flag in list(self._late_flags(run)):
                self._add(flag)
            before, after = (
                {field.name: field.read(file) for field in fields if field.name in self.variables.ranges}
                for file in (run.before, run.file)
            )
            self._trials[run.number] = Trial(
                Point(before, point.plan), after, tuple(run.stdout.splitlines()[1:]), run.number
            )
            self._unplaced.append(self._trials[run.number])
        return self._trials[run.number]

    def _late_flags(self, run: Run) -> Iterator[Field]:
        """Those that ordinary play never raised."""
        fields = self.variables.fields
        packed = {(each.offset, each.bit) for each in fields}
        for place in self._game.unclaimed(each for each in fields if each.bit is None):
            changed = run.before[place] ^ run.file[place]
            if changed.bit_count() == 1 and (place, bit := changed.bit_length() - 1) not in packed:
                yield Field(f"flag_{place}_{bit}", place, bit=bit, evidence=(run.number,))

    def _add(self, flag: Field) -> None:
        self.variables.fields.append(flag)
        self.variables.ranges[flag.name] = FLAG
        for trial in self._trials.values():
            for values in (trial.point.values, trial.after):
                assert isinstance(values, dict)
                values[flag.name] = flag.read(self._game.start)

    def _place(self, trial: Trial) -> None:
        leaf = next(each for each in self.leaves if each.word == trial.point.plan and each.holds(trial.point))
        if case := fit([*leaf.trials, trial], self.variables):
            leaf.trials.append(trial)
            leaf.case = case
        elif leaf.trials and len(self.leaves) < _MOST_LEAVES:
            self._split(leaf, trial)
        else:
            leaf.is_doubtful = True

    def _split(self, leaf: Leaf, odd: Trial) -> None:
        def is_alike(point: Point) -> bool:
            return fit([*leaf.trials, self._trial(point)], self.variables) is not None

        inside, bound = find_boundary(is_alike, leaf.trials[0].point, odd.point)
        sides = (self._trial(each).number for each in (inside, inside.moved({bound.name: bound.outside})))
        values, cut = (
            leaf.region.get(bound.name, self.variables.ranges[bound.name]),
            max(bound.edge, bound.outside),
        )
        edges = (*leaf.edges, *sides)
        place = self.leaves.index(leaf)
        self.leaves[place : place + 1] = [
            Leaf(leaf.word, {**leaf.region, bound.name: part}, edges=edges)
            for part in (range(values.start, cut), range(cut, values.stop))
        ]
        self._unplaced[:0] = [*leaf.trials, odd]
