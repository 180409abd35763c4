"""Which rules of a command can affect one another, as far as their text shows."""

import ast
from collections import ChainMap, Counter
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass
from itertools import takewhile

from aerbench.blueprint.effects import Effects, effects_of
from aerbench.blueprint.program import Program
from aerbench.blueprint.source import parse_block, parse_expression
from aerbench.blueprint.variants import Variant

Demands = Mapping[str, object]
"""The values that a condition asks of variables, as in `op == 3 and ...`."""


@dataclass(frozen=True, eq=False)
class Slice:
    """Some rules of one command, and the variables that they use."""

    rules: tuple[int, ...]
    variables: tuple[str, ...]


class Interplay:
    def __init__(self, program: Program) -> None:
        self._program = program
        rules = program.blueprint.rules
        self.code = [
            ast.If(parse_expression(rule.when.strip() or "True"), parse_block(rule.do), [], lineno=1)
            for rule in rules
        ]
        """Each rule as an `if`."""
        self._slices: dict[object, Slice] = {}
        self._counted = [self._only_counted(code) for code in self.code]
        asked = [_asked(code.test) for code in self.code]
        self.selectors = {name for demands in asked for name in demands}
        """Variables that are settled before any rule asks a value of them, so that demands on them can be compared."""
        for indices in program.commands.values():
            seen: set[str] = set()
            for index in indices:
                seen |= asked[index].keys()
                self.selectors -= seen & program.writes(index)
        self._given = set(program.blueprint.inputs).difference(*map(program.writes, range(len(rules))))
        self.demands = [self.demands_of(code.test) for code in self.code]

    def demands_of(self, condition: ast.expr) -> Demands:
        return {name: value for name, value in _asked(condition).items() if name in self.selectors}

    def is_ruled_out(self, index: int, demands: Demands) -> bool:
        return any(demands.get(name, value) != value for name, value in self.demands[index].items())

    def first_conflict(self, index: int, others: Iterable[int]) -> int | None:
        """The first of these rules whose order with this one might matter."""
        program = self._program
        reads, writes, prints = program.reads(index), program.writes(index), program.prints(index)
        touched = reads | writes
        for other in others:
            shared = writes & program.reads(other) | touched & program.writes(other)
            clashes = shared - (self._counted[index] & self._counted[other]) or (
                prints and program.prints(other)
            )
            if clashes and not self.is_ruled_out(other, self.demands[index]):
                return other
        return None

    def bearing_on(self, variant: Variant) -> list[Slice]:
        """For each place where a step of the variant might first go astray, the rules that bear on what follows.

        Where those rules alone leave the two programs alike, so does the whole step.
        """
        program = self._program
        patched = ChainMap({function.name: function for function in variant.functions}, program.functions)
        changed = {
            index: program.effects(index)
            | effects_of(patched[program.unit.rules[index].function.name], patched)
            for index in variant.rules
        }
        unsettled = any(self.selectors & each.writes for each in changed.values())
        found = []
        for places in [variant.rules] if variant.order else [(index,) for index in variant.rules]:
            demands = [self.demands[index] for index in places]
            demands += [self.demands_of(variant.condition)] if variant.condition else []
            common = {} if unsettled else dict(set.intersection(*(set(each.items()) for each in demands)))
            if variant.order:
                # The order of two rules matters only where both can fire.
                common |= {
                    name: value for each in demands for name, value in each.items() if name in self._given
                }
            key = (places, *changed.items(), *sorted(common.items()))
            if key not in self._slices:
                rules = program.commands[program.blueprint.rules[places[0]].command]
                possible = (index for index in rules if not (common and self.is_ruled_out(index, common)))
                uses = {index: changed.get(index) or program.effects(index) for index in possible}
                self._slices[key] = _slice(uses, changed)
            found.append(self._slices[key])
        return found

    def _only_counted(self, code: ast.If) -> set[str]:
        """The integers that a rule only adds to, in its own text. Additions commute."""
        names = Counter(node.id for node in ast.walk(code) if isinstance(node, ast.Name))
        if names.keys() & self._program.library.definitions.keys():
            return set()
        added = Counter(
            node.target.id
            for node in ast.walk(code)
            if isinstance(node, ast.AugAssign)
            and isinstance(node.target, ast.Name)
            and isinstance(node.op, ast.Add | ast.Sub)
        )
        inputs = self._program.blueprint.inputs
        return {name for name, count in added.items() if names[name] == count and name not in inputs}


def _slice(rules: Mapping[int, Effects], changed: Container[int]) -> Slice:
    """The changed rules, those that they affect, those that print among these, and those that feed any of them."""
    kept, touched = set(), set[str]()
    for index, uses in rules.items():
        if index in changed or not (touched.isdisjoint(uses.reads) and touched.isdisjoint(uses.writes)):
            kept.add(index)
            touched |= uses.writes
    if printing := [index for index in kept if rules[index].prints]:
        first, last = min(printing), max(printing)
        kept.update(index for index, uses in rules.items() if uses.prints and first < index < last)
    needed = set[str]()
    for index in reversed(list(rules)):
        if index in kept or not needed.isdisjoint(rules[index].writes):
            kept.add(index)
            needed |= rules[index].reads | rules[index].writes
    return Slice(tuple(sorted(kept)), tuple(sorted(needed)))


def _asked(condition: ast.expr) -> dict[str, object]:
    match condition:
        case ast.BoolOp(ast.And(), values):
            # A call may have effects, which a demand after it doesn't hold back.
            first = takewhile(
                lambda part: not any(isinstance(node, ast.Call) for node in ast.walk(part)), values
            )
            return {name: value for part in first for name, value in _asked(part).items()}
        case ast.Compare(ast.Name(name), [ast.Eq()], [ast.Constant(value)]):
            return {name: value.encode() if isinstance(value, str) else value}
    return {}
