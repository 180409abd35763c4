"""Runs a circuit and all its near misses on hundreds of plays at once.

It serves to choose rules and probes. The certificate trusts none of its findings.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from aerbench.blueprint import Blueprint, Field, Rule, build
from aerbench.blueprint.interplay import Interplay
from aerbench.blueprint.near_misses import moves, rule_slips
from aerbench.suites.archaeology.circuit.arrays import Change, Translator
from aerbench.suites.archaeology.circuit.model import Circuit, Play
from aerbench.suites.archaeology.circuit.plays import PLAYS


@dataclass(frozen=True)
class NearMiss:
    rule: int
    turns: Mapping[int, Sequence[Change]]
    """By the index of a true rule, what runs in its place."""

    @property
    def is_loss(self) -> bool:
        return not any(self.turns.values())


class Sweep:
    def __init__(self, circuit: Circuit, plays: Sequence[Play]) -> None:
        self.seen = list(circuit.ends)
        """The variables that a file shows."""
        self._circuit = circuit
        self._cue = circuit.site.variable
        self._translator = translator = Translator(circuit.site.cues)
        self._starts = {
            field.name: np.array([play.values.get(field.name, field.start) for play in plays], np.int16)
            for field in circuit.fields
        }
        self._cues = np.array([[translator.codes[cue] for cue in play.cues] for play in plays], np.int16).T
        self._changes: dict[Rule, list[Change]] = {}

    def _translated(self, rule: Rule) -> list[Change]:
        if rule not in self._changes:
            code = ast.If(ast.parse(rule.when, mode="eval").body, ast.parse(rule.do).body, [])
            self._changes[rule] = self._translator.changes(code)
        return self._changes[rule]

    def near_misses(self, rules: Sequence[Rule]) -> list[NearMiss]:
        """The first for each rule, in their order, leaves that rule out."""
        program, truth = build(self._alone(rules)), list(map(self._translated, rules))
        interplay = Interplay(program)
        found = [NearMiss(index, {index: ()}) for index in range(len(rules))]
        for index, code in rule_slips(program, interplay):
            found.append(NearMiss(index, {index: self._translator.changes(code)}))
        for moved, past in (move.rules for move in moves(program, interplay)):
            pair = truth[past] + truth[moved] if moved < past else truth[moved] + truth[past]
            found.append(NearMiss(moved, {moved: (), past: pair}))
        return found

    def differences(
        self, rules: Sequence[Rule], misses: Sequence[NearMiss], plays: slice, enough: int = PLAYS
    ) -> Iterator[NDArray[np.bool_]]:
        """After each step, where they differ from the truth: by variable seen, near miss and play.

        To save time, one that differs in `enough` plays runs none of its own code from then on.
        """
        state = {name: np.tile(values[plays], (1 + len(misses), 1)) for name, values in self._starts.items()}
        rows = [{name: values[row] for name, values in state.items()} for row in range(1 + len(misses))]
        stand_ins = defaultdict(list)
        faithful = np.ones((len(rules), len(rows), 1), np.int16)
        for row, miss in enumerate(misses, 1):
            for index, changes in miss.turns.items():
                stand_ins[index].append((row, changes))
                faithful[index, row] = 0
        for cues in np.ascontiguousarray(self._cues[:, plays]):
            for each in (state, *rows):
                each[self._cue] = cues
            for index, changes in enumerate(map(self._translated, rules)):
                for row, others in stand_ins[index]:
                    for change in others:
                        rows[row][change.target] += change.when(rows[row]) * change.amount(rows[row])
                for change in changes:
                    state[change.target] += change.when(state) * change.amount(state) * faithful[index]
            yield (apart := np.stack([state[name][1:] != state[name][0] for name in self.seen]))
            told = [False, *(apart.any(axis=0).sum(axis=1) >= enough).tolist()]
            for some in stand_ins.values():
                some[:] = [(row, changes) for row, changes in some if not told[row]]

    def _alone(self, rules: Sequence[Rule]) -> Blueprint:
        """As a program of its own."""
        fields = tuple(
            Field(field.name, place if field.name in self.seen else None)
            for place, field in enumerate(self._circuit.fields)
        )
        if isinstance(self._circuit.site.cues[0], str):
            return Blueprint(fields, tuple(rules), inputs=(self._cue,))
        return Blueprint((*fields, Field(self._cue, len(fields))), tuple(rules))
