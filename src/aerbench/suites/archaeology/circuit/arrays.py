"""A circuit's rules as operations on arrays, which hold a value for each of many plays."""

import ast
import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aerbench.suites.archaeology.circuit.model import Cue

State = Mapping[str, NDArray[np.int16]]
Formula = Callable[[State], Any]
_OPERATORS: dict[type[ast.AST], Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Mod: operator.mod,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


@dataclass(frozen=True)
class Change:
    """Where `when` holds, it adds `amount` to `target`."""

    target: str
    when: Formula
    amount: Formula


class Translator:
    """It takes only what the grammar writes, and the near misses of that."""

    def __init__(self, cues: Sequence[Cue]) -> None:
        self.codes = {cue: place if isinstance(cue, str) else cue for place, cue in enumerate(cues)}

    def changes(self, code: ast.If) -> list[Change]:
        """One for each statement. A rule that has several has no condition."""
        return [self._change(statement, self._truth_of(code.test)) for statement in code.body]

    def _change(self, statement: ast.stmt, when: Formula) -> Change:
        match statement:
            case ast.AugAssign(ast.Name(target), ast.Add(), value):
                return Change(target, when, self._formula(value))
            case ast.AugAssign(ast.Name(target), ast.Sub(), ast.Constant(int(number))):
                return Change(target, when, self._formula(ast.Constant(-number)))
            case ast.AugAssign(ast.Name(target), ast.Sub(), value):
                return Change(target, when, self._formula(ast.BinOp(ast.Constant(0), ast.Sub(), value)))
            case ast.Assign([ast.Name(target) as old], value):
                return Change(target, when, self._formula(ast.BinOp(value, ast.Sub(), old)))
        raise ValueError(f"no circuit has `{ast.unparse(statement)}`")

    def _truth_of(self, node: ast.expr) -> Formula:
        is_number = isinstance(node, ast.Name)
        return self._formula(ast.Compare(node, [ast.NotEq()], [ast.Constant(0)]) if is_number else node)

    def _formula(self, node: ast.expr) -> Formula:
        match node:
            case ast.Name(name):
                return operator.itemgetter(name)
            case ast.Constant(str() | int() as value):
                number = np.int16(self.codes.get(value, value))
                return lambda _: number
            case ast.BinOp(left, how, right) | ast.Compare(left, [how], [right]):
                return _combined(_OPERATORS[type(how)], self._formula(left), self._formula(right))
            case ast.UnaryOp(ast.Not(), operand):
                return self._formula(ast.Compare(operand, [ast.Eq()], [ast.Constant(0)]))
            case ast.BoolOp(ast.And(), parts):
                return reduce(lambda a, b: _combined(operator.and_, a, b), map(self._truth_of, parts))
            case ast.Call(ast.Name("clamp"), [inner, low, high]):
                raised = _combined(np.maximum, self._formula(inner), self._formula(low))
                return _combined(np.minimum, raised, self._formula(high))
        raise ValueError(f"no circuit has `{ast.unparse(node)}`")


def _combined(how: Callable[[Any, Any], Any], left: Formula, right: Formula) -> Formula:
    return lambda state: how(left(state), right(state))
