"""A circuit's hidden tests, set beside its family's own."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache

from aerbench.core.invocation import Invocation
from aerbench.core.keys import Stream
from aerbench.suites.archaeology.circuit.model import Circuit, Play
from aerbench.suites.archaeology.circuit.plays import any_play
from aerbench.suites.archaeology.circuit.probes import Probes
from aerbench.suites.archaeology.examiner import Examiner
from aerbench.suites.archaeology.hidden import Behaviour, Check, rule_behaviour

SHARES = {3: 0.5, 4: 0.65, 5: 0.85}
"""By level, the circuits' share of the weight of all behaviours."""
_WHOLE_PLAYS = 3


class CircuitTests:
    def __init__(
        self, examiner: Examiner, run_of: Callable[[Play], Invocation], subject: str, stream: Stream
    ) -> None:
        """`subject` is the name that the runs give their file."""
        self._examiner = examiner
        self._run_of = run_of
        self._subject = subject
        self._stream = stream

    def beside(self, own: Sequence[Behaviour]) -> list[Behaviour]:
        circuitry, share = self._examiner.world.circuitry, SHARES[self._examiner.settings.level]
        added = [each for circuit in circuitry.circuits for each in self._behaviours(circuit)]
        added += map(self._whole_play, range(1, _WHOLE_PLAYS + 1))
        weight = round(sum(each.weight for each in own) * share / (1 - share) / len(added), 2)
        return [
            *(replace(each, checks=tuple(map(self._blind_to_circuits, each.checks))) for each in own),
            *(replace(each, weight=weight) for each in added),
        ]

    def _blind_to_circuits(self, check: Check) -> Check:
        """A new file still answers for the gauges' first values."""
        if self._subject not in check.bits or self._subject not in self._examiner.cases[check.case].before:
            return check
        return replace(check, bits={**check.bits, self._subject: check.bits[self._subject] & ~self._mask()})

    def _mask(self) -> int:
        return sum(self._examiner.masks[name] for name in self._examiner.world.circuitry.ends)

    def _behaviours(self, circuit: Circuit) -> Iterator[Behaviour]:
        examiner, probes = self._examiner, Probes(circuit)
        case_of = cache(lambda run: examiner.record(self._run_of(probes.play(run))))
        for rule, some in zip(circuit.rules, probes.by_rule, strict=True):
            checks = (
                Check(case_of(p.run), p.kind, {self._subject: examiner.masks[p.variable]}) for p in some
            )
            yield rule_behaviour(rule, 1, tuple(checks))

    def _whole_play(self, number: int) -> Behaviour:
        circuitry = self._examiner.world.circuitry
        play = any_play(circuitry.circuits[0].site.cues, circuitry.ends, self._stream)
        check = Check(self._examiner.record(self._run_of(play)), "whole_trace", {self._subject: self._mask()})
        return Behaviour(f"all gauges {number}", 1, (check,))
