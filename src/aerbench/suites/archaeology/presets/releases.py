"""Works back from a program to the release before it.

The family draws the program again with a few of its draws changed. So the earlier release is one that the family
could have made, and is whole: a packer changes together with its unpacker.
"""

import ast
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from aerbench.blueprint import Blueprint, Rule, build
from aerbench.blueprint.interplay import Interplay
from aerbench.blueprint.near_misses import rule_slips
from aerbench.core.keys import Stream
from aerbench.suites.archaeology.presets.tape import Diverged, Draw, Tape
from aerbench.suites.archaeology.world import World

CHANGED_SHARE = 0.25
"""Of the rules, and of the fields."""
_MOST_AT_ONCE = 4
"""A changed draw that reaches more rules or fields than this is another program, and no revision."""
_TRIES = 200
_TOSS = 2**32 - 1


@dataclass(frozen=True)
class Earlier:
    release: Blueprint
    relaid: Blueprint
    """Its rules on the later release's layout."""


class Reviser:
    def __init__(self, draw: Callable[[Stream], World], first: Stream, stream: Stream) -> None:
        """`first` is the stream from which the later release was drawn."""
        self._draw = draw
        self._stream = stream
        self._later = draw(tape := Tape(first))
        self._draws = tape.draws

    def earlier(self, tested: Collection[str | None]) -> Earlier:
        """`tested` names the rules that may change. A change in one that all the others rest on would be no find."""
        later = world = self._later
        draws, relaid = list(self._draws), list(self._draws)
        for place, draw in islice(self._changes(), _TRIES):
            needs_rules = len(_rules_apart(later, world)) < CHANGED_SHARE * len(later.own_rules)
            needs_fields = len(_fields_apart(later, world)) < CHANGED_SHARE * len(later.ends)
            if not (needs_rules or needs_fields):
                break
            if other := self._redrawn([*draws[:place], draw, *draws[place + 1 :]]):
                rules, fields = _rules_apart(world, other), _fields_apart(world, other)
                if needs_rules and not fields and _is_small(rules, tested):
                    world, draws[place], relaid[place] = other, draw, draw
                elif needs_fields and not rules and _is_small(fields, later.ends):
                    world, draws[place] = other, draw
        circuits = self._circuit_rules()
        worlds = world, self._redrawn(relaid) or later
        return Earlier(*(replace(each.blueprint, rules=each.own_rules + circuits) for each in worlds))

    def _changes(self) -> Iterator[tuple[int, Draw]]:
        """An order is one draw and decides many things, so it is tried more often. A toss seldom alters anything."""
        places = [
            place
            for place, draw in enumerate(self._draws)
            for _ in range(1 if draw.request[2] >= _TOSS else 3 * min(len(draw.answer), _MOST_AT_ONCE))
            if draw.request[0] != "take"
        ]
        while True:
            place = self._stream.choice(places)
            yield place, self._draws[place].changed(self._stream)

    def _redrawn(self, draws: Sequence[Draw]) -> World | None:
        with suppress(Diverged):
            world = self._draw(Tape(draws))
            if (world.blank, world.circuitry.rules) == (self._later.blank, self._later.circuitry.rules):
                return world
        return None

    def _circuit_rules(self) -> tuple[Rule, ...]:
        """Some have a near miss in their place, which play is known to tell from them."""
        later, rules = self._later, list(self._later.circuitry.rules)
        if not rules:
            return ()
        program, first = build(later.blueprint), len(later.own_rules)
        interplay = Interplay(program)
        slips = [
            (index - first, code)
            for index, code in rule_slips(program, interplay)
            if index >= first and _names(code) == _names(interplay.code[index]) and _is_natural(code)
        ]
        open_to_change = sorted({place for place, _ in slips if rules[place].when != "True"})
        for place in self._stream.sample(open_to_change, round(CHANGED_SHARE * len(rules))):
            code = self._stream.choice([code for at, code in slips if at == place])
            rules[place] = replace(rules[place], when=ast.unparse(code.test), do=ast.unparse(code.body[0]))
        return tuple(rules)


def _names(code: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(code) if isinstance(node, ast.Name)}


def _is_natural(code: ast.If) -> bool:
    """Nobody would write these, so they would point to what changed."""
    text = ast.unparse(code)
    return not any(odd in text for odd in ("+= 0", "-= 0", " -1", " > ", " <= ", "!= '"))


def _is_small(changed: set[str], allowed: Collection[str | None]) -> bool:
    return 0 < len(changed) <= _MOST_AT_ONCE and changed.issubset(allowed)


def _rules_apart(one: World, other: World) -> set[str]:
    return {rule.name for rule in set(one.own_rules) ^ set(other.own_rules)}


def _fields_apart(one: World, other: World) -> set[str]:
    first, second = ({replace(field, start=0) for field in each.blueprint.fields} for each in (one, other))
    return {field.name for field in first ^ second}
