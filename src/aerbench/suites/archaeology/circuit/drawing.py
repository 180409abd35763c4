"""Draws circuits in which every detail can be found: blind play tells each from all its near misses."""

from collections import deque
from dataclasses import replace
from functools import lru_cache

from aerbench.blueprint import Rule
from aerbench.core.errors import BenchError
from aerbench.core.keys import Key, Stream
from aerbench.core.task import Settings
from aerbench.suites.archaeology.circuit.grammar import Grammar, Slot
from aerbench.suites.archaeology.circuit.model import NO_CIRCUITS, Circuit, Circuitry, Site
from aerbench.suites.archaeology.circuit.plays import PLAYS, plays_of
from aerbench.suites.archaeology.circuit.sizes import EXAMPLE_SIZES, SIZES, Size
from aerbench.suites.archaeology.circuit.sweep import NearMiss, Sweep

_TELLING_PLAYS = 2
"""A near miss must end this many of the plays differently."""
_TELLING_SHARE = 0.05
"""Leaving a rule out must change this share of them."""
_FEW_PLAYS = slice(32)
_REPAIRS = 15
_DRAFTS = 30


def draw_circuitry(site: Site, settings: Settings, stream: Stream) -> Circuitry:
    size = SIZES.get(settings.level)
    return _circuitry(site, size, settings.scale, Key(stream.take(32))) if size else NO_CIRCUITS


def example_circuitry(site: Site, settings: Settings) -> Circuitry:
    """The manual's."""
    size = EXAMPLE_SIZES.get(settings.level)
    return _circuitry(site, size, settings.scale, Key.from_secret("the manual")) if size else NO_CIRCUITS


@lru_cache(16)
def _circuitry(site: Site, size: Size, scale: int, key: Key) -> Circuitry:
    suffixes = ["", *(f"_{number}" for number in range(2, scale + 1))]
    return Circuitry(tuple(_draw(site, size, suffix, key.stream(suffix)) for suffix in suffixes))


def _draw(site: Site, size: Size, suffix: str, stream: Stream) -> Circuit:
    for _ in range(_DRAFTS):
        if circuit := _Draft(site, size, suffix, stream).finished():
            return circuit
    raise BenchError(f"no circuit of {_DRAFTS} could be found out by play. Try another secret.")


class _Draft:
    def __init__(self, site: Site, size: Size, suffix: str, stream: Stream) -> None:
        self._stream = stream
        self._grammar = grammar = Grammar(site, size, suffix, stream)
        self._circuit = Circuit(site, *grammar.variables(), (), stream.take(16).hex())
        self._sweep = Sweep(self._circuit, plays_of(self._circuit))
        self._rules = {slot: grammar.rule(slot) for slot in grammar.slots()}

    def finished(self) -> Circuit | None:
        rules = self._rules
        faulty = self._unfindable(rules)
        for _ in range(_REPAIRS):
            if not faulty:
                break
            other = self._redrawn(rules, faulty)
            if len(still := self._unfindable(other)) <= len(faulty):
                rules, faulty = other, still
        return None if faulty else replace(self._circuit, rules=tuple(rules.values()))

    def _redrawn(self, rules: dict[Slot, Rule], faulty: list[Slot]) -> dict[Slot, Rule]:
        chosen = [slot for slot in faulty if not slot.serves]
        for served in (set(slot.serves) for slot in faulty if slot.serves):
            others = [s for s, rule in rules.items() if served & {*rule.when.split(), *rule.do.split()}]
            chosen += self._stream.sample([slot for slot in others if not slot.serves], 2)
        return {slot: self._grammar.rule(slot) if slot in chosen else rule for slot, rule in rules.items()}

    def _unfindable(self, rules: dict[Slot, Rule]) -> list[Slot]:
        truth = list(rules.values())
        misses = self._sweep.near_misses(truth)
        for plays in (_FEW_PLAYS, slice(PLAYS)):
            misses = self._survivors(truth, misses, plays)
        faulty = {miss.rule for miss in misses}
        return [slot for index, slot in enumerate(rules) if index in faulty]

    def _survivors(self, rules: list[Rule], misses: list[NearMiss], plays: slice) -> list[NearMiss]:
        (last,) = deque(self._sweep.differences(rules, misses, plays, _TELLING_PLAYS + 1), maxlen=1)
        telling = last.any(axis=0).sum(axis=1)
        needs = (max(_TELLING_PLAYS, _TELLING_SHARE * plays.stop * miss.is_loss) for miss in misses)
        return [miss for miss, count, need in zip(misses, telling, needs, strict=True) if count < need]
