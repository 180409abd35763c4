"""Chooses the runs that test each rule of a circuit: they kill its near misses, and rest on few other rules."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from aerbench.suites.archaeology.circuit.model import STEPS, Circuit, Play
from aerbench.suites.archaeology.circuit.plays import PLAYS, plays_of
from aerbench.suites.archaeology.circuit.sweep import NearMiss, Sweep
from aerbench.suites.archaeology.hidden import Kind

_NEW_RUN_COST = 2.5
"""In other rules. Starting a submission costs far more than judging it, so rules share runs."""
_STEP_COST = 0.1
_UNTABULATED_STEPS = 5
_CONFIRMATIONS = 6
"""More probes for each rule, on runs that are made anyway, so that a lucky fit to a few earns nothing."""
_WHOLE_PLAYS = 2
"""And so many of full length: a mistake in an unseen counter takes steps to show."""


@dataclass(frozen=True)
class Probe:
    run: tuple[int, int]
    """The number of a play, and of the steps of it that are taken."""
    variable: str
    kind: Kind


class Probes:
    def __init__(self, circuit: Circuit) -> None:
        self._plays = plays_of(circuit)
        sweep = Sweep(circuit, self._plays)
        misses, self._seen = sweep.near_misses(circuit.rules), sweep.seen
        nothing = NearMiss(0, dict.fromkeys(range(len(circuit.rules)), ()))
        self._apart = np.stack(list(sweep.differences(circuit.rules, [*misses, nothing], slice(PLAYS))))
        """By step, variable, near miss and play. The last near miss has no rule at all."""
        self._resting = self._apart[:, :, : len(circuit.rules)].sum(axis=2, dtype=np.int16)
        """How many rules a variable's value rests on."""
        self._taken = np.zeros_like(self._resting[:, :1], bool)
        rows = defaultdict(list)
        for row, miss in enumerate(misses):
            rows[miss.rule].append(row)
        killers = [list(self._killers(rows[index])) for index in range(len(circuit.rules))]
        self.by_rule = [
            [*some, *self._confirmations(index, some), *self._whole_plays(index)]
            for index, some in enumerate(killers)
        ]

    def play(self, run: tuple[int, int]) -> Play:
        whole = self._plays[run[0]]
        return Play(whole.values, whole.cues[: run[1]])

    def _killers(self, rows: list[int]) -> Iterator[Probe]:
        """The near miss that is hardest to see goes first, as its run often kills others.

        In one run the rule matters and the variable moves, or an answer with no circuit could pass them all. That
        run is too long for a table of experiments to hold.
        """
        moving = self._apart[:, :, rows[0]] & self._apart[:, :, -1]
        late = moving & (np.arange(1, len(moving) + 1) >= _UNTABULATED_STEPS)[:, None, None]
        alive = sorted(
            [late if late.any() else moving, *(self._apart[:, :, row] for row in rows)], key=np.count_nonzero
        )
        cost = self._resting + _STEP_COST * np.arange(len(self._resting), dtype=np.float32)[:, None, None]
        while alive:
            best = np.where(alive[0], cost + np.float32(_NEW_RUN_COST) * ~self._taken, np.inf).argmin()
            step, variable, play = map(int, np.unravel_index(best, cost.shape))
            self._taken[step, 0, play] = True
            alive = [apart for apart in alive[1:] if not apart[step, variable, play]]
            yield Probe((play, step + 1), self._seen[variable], "boundary")

    def _confirmations(self, index: int, killers: list[Probe]) -> list[Probe]:
        """Where the rule matters, and no more other rules do than in one of its killers."""
        most = max(self._resting[p.run[1] - 1, self._seen.index(p.variable), p.run[0]] for p in killers)
        places = np.argwhere(self._apart[:, :, index] & self._taken & (self._resting <= most)).tolist()
        found = [
            Probe((play, step + 1), self._seen[variable], "combination") for step, variable, play in places
        ]
        return found[:: max(1, len(found) // _CONFIRMATIONS)][:_CONFIRMATIONS]

    def _whole_plays(self, index: int) -> Iterator[Probe]:
        matters = self._apart[-1, :, index].copy()
        cost = self._resting[-1] + _NEW_RUN_COST * ~self._taken[-1]
        for _ in range(_WHOLE_PLAYS):
            variable, play = map(int, np.unravel_index(np.where(matters, cost, np.inf).argmin(), cost.shape))
            matters[:, play], self._taken[-1, 0, play] = False, True
            yield Probe((play, STEPS), self._seen[variable], "whole_trace")
