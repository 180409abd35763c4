"""Which rules of a command can affect one another, as far as their text shows."""

import ast
from collections import Counter
from collections.abc import Iterable, Mapping

from aerbench.blueprint.program import Program
from aerbench.blueprint.source import parse_block, parse_expression

Demands = Mapping[str, object]
"""The values that a condition asks of variables, as in `op == 3 and ...`."""


class Interplay:
    def __init__(self, program: Program) -> None:
        self._program = program
        rules = program.blueprint.rules
        self.code = [
            ast.If(parse_expression(rule.when.strip() or "True"), parse_block(rule.do), [], lineno=1) for rule in rules
        ]
        """Each rule as an `if`."""
        self._counted = [self._only_counted(code) for code in self.code]
        asked = [_asked(code.test) for code in self.code]
        self.selectors = {name for demands in asked for name in demands}
        """Variables that are settled before any rule asks a value of them, so that demands on them can be compared."""
        for indices in program.commands.values():
            seen: set[str] = set()
            for index in indices:
                seen |= asked[index].keys()
                self.selectors -= seen & program.writes(index)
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
            clashes = shared - (self._counted[index] & self._counted[other]) or (prints and program.prints(other))
            if clashes and not self.is_ruled_out(other, self.demands[index]):
                return other
        return None

    def _only_counted(self, code: ast.If) -> set[str]:
        """The integers that a rule only adds to, in its own text. Additions commute."""
        names = Counter(node.id for node in ast.walk(code) if isinstance(node, ast.Name))
        if names.keys() & self._program.library.definitions.keys():
            return set()
        added = Counter(
            node.target.id
            for node in ast.walk(code)
            if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name) and isinstance(node.op, ast.Add | ast.Sub)
        )
        inputs = self._program.blueprint.inputs
        return {name for name, count in added.items() if names[name] == count and name not in inputs}


def _asked(condition: ast.expr) -> dict[str, object]:
    match condition:
        case ast.BoolOp(ast.And(), values):
            return {name: value for part in values for name, value in _asked(part).items()}
        case ast.Compare(ast.Name(name), [ast.Eq()], [ast.Constant(value)]):
            return {name: value.encode() if isinstance(value, str) else value}
    return {}
