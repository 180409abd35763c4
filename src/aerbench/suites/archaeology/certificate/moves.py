"""Finds runs that show the order of two rules, and lets many such pairs share each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product

from aerbench.blueprint.interplay import Interplay
from aerbench.blueprint.near_misses import moves
from aerbench.blueprint.rig import State
from aerbench.blueprint.variants import Variant
from aerbench.suites.archaeology.certificate.glance import Glance, Start
from aerbench.suites.archaeology.certificate.search import Trial
from aerbench.suites.archaeology.examiner import Examiner


@dataclass
class _Shared:
    start: Start
    values: State
    moves: list[Variant] = field(default_factory=list)
    trial: Trial | None = None


class Moves:
    def __init__(
        self, examiner: Examiner, glance: Glance, interplay: Interplay, cases: Sequence[Sequence[int]]
    ) -> None:
        """`cases` are, for each rule, those that test it."""
        self._examiner = examiner
        self._program = examiner.program
        self._glance = glance
        self._interplay = interplay
        self._cases = cases
        self._slices: dict[tuple[int, ...], tuple[int, ...]] = {}

    def concerned(self, move: Variant) -> list[str]:
        """The variables outside which it changes nothing in one step."""
        return self._program.variables_of(self._slice(move))

    def may_show(self, move: Variant, start: Start, values: State) -> bool:
        rules = self._slice(move)
        if not start.is_one_step:
            return not values
        if start.steps[0].command != self._program.blueprint.rules[rules[0]].command:
            return False
        return self._glance.outcome(start, values, rules) != self._glance.outcome(
            start, values, move.in_turn(rules)
        )

    def own_cases(self, move: Variant) -> Iterator[int]:
        numbers = (number for index in move.rules for number in self._cases[index])
        return (number for number in numbers if self.may_show(move, self._glance.start_of(number), {}))

    def shared_trial(self, move: Variant) -> Trial | None:
        shared = self._shared.get(move.rules)
        if shared and not shared.trial:
            shared.trial = Trial.of(self._examiner, self._glance.edited(shared.start, shared.values))
        return shared.trial if shared else None

    @cached_property
    def _shared(self) -> dict[tuple[int, ...], _Shared]:
        runs: list[_Shared] = []
        for move in moves(self._program, self._interplay):
            if next(self.own_cases(move), None) is None and (crossed := next(self._crossings(move), None)):
                start, values = crossed
                if not any(self._joins(run, move, values) for run in runs if run.start.steps == start.steps):
                    runs.append(_Shared(start, values, [move]))
        return {move.rules: run for run in runs for move in run.moves}

    def _joins(self, run: _Shared, move: Variant, values: State) -> bool:
        both = {**run.values, **values}
        disturbed = (other for other in run.moves if not values.keys().isdisjoint(self.concerned(other)))
        if not (
            self.may_show(move, run.start, both)
            and all(self.may_show(other, run.start, both) for other in disturbed)
        ):
            return False
        run.values = both
        run.moves.append(move)
        return True

    def _crossings(self, move: Variant) -> Iterator[tuple[Start, State]]:
        """A case of one rule, with the variables of the other put in from a case of that."""
        stored = self._examiner.world.ends.keys()
        for host, guest in (move.rules, move.rules[::-1]):
            hosts, guests = (
                [s for n in self._cases[i] if (s := self._glance.start_of(n)).is_one_step]
                for i in (host, guest)
            )
            kept, given = (stored & self._program.variables_of((index,)) for index in (host, guest))
            for names, start, other in product([given, given - self._program.reads(host)], hosts, guests):
                values = {name: (other if name in names else start).state[name] for name in kept | given}
                if self.may_show(move, start, values):
                    yield start, values

    def _slice(self, move: Variant) -> tuple[int, ...]:
        if move.rules not in self._slices:
            self._slices[move.rules] = self._interplay.bearing_on(move)[0].rules
        return self._slices[move.rules]
