"""Experiments on one command, in terms of variables and no longer of bytes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..fields import Field, with_values
from .game import Game
from .rules import Point

_MARGIN = 0.1
"""A variable this share of its range from an end is past any threshold, and most effects on it still show."""


@dataclass(frozen=True)
class Trial:
    point: Point
    after: Mapping[str, int]
    lines: tuple[str, ...]
    number: int


class Lab:
    def __init__(
        self, game: Game, command: str, fields: Sequence[Field], ranges: Mapping[str, range], code: str = ""
    ) -> None:
        """`ranges` names the variables to vary. A command with a `code` prints only what it stands for."""
        self.command = command
        self.ranges = ranges
        self.code = code
        self.random = game.random
        self.plans = game.interface.plans if command == game.interface.play else ("",)
        self.fields = [field for field in fields if field.name in ranges or field.name == code]
        self.start = {field.name: field.read(game.start) for field in self.fields}
        self.trials: list[Trial] = []
        self.heading = ""
        """The line that opens each step, with `{plan}` for its plan."""
        self.verdicts: dict[int, str] = {}
        self._game = game
        self._by_number: dict[int, Trial] = {}

    def trial(self, point: Point) -> Trial:
        run = self._game.run(
            self.command, with_values(self._game.start, self.fields, point.values), point.plan
        )
        if run.number not in self._by_number:
            after = {field.name: field.read(run.file) for field in self.fields}
            lines = run.stdout.splitlines()
            if self.code:
                self.verdicts[after[self.code]], lines = run.stdout, []
            elif point.plan and lines and point.plan in lines[0]:
                self.heading = lines.pop(0).replace(point.plan, "{plan}")
            self._by_number[run.number] = Trial(point, after, tuple(lines), run.number)
            self.trials.append(self._by_number[run.number])
        return self._by_number[run.number]

    def far(self, name: str, upwards: bool) -> int:
        values = self.ranges[name]
        margin = int(_MARGIN * len(values))
        return values[-1 - margin if upwards else margin]

    def middle(self, name: str) -> int:
        return self.ranges[name][len(self.ranges[name]) // 2]

    def draw(self) -> Point:
        """Favours far values, where rules with several conjuncts fire more often."""
        choose = self.random.choice
        values = {
            name: choose((choose(span), self.far(name, choose((False, True)))))
            for name, span in self.ranges.items()
        }
        return Point({**self.start, **values}, choose(self.plans))
