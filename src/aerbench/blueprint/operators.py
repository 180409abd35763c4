"""Operators and comparisons, on operands that have been checked."""

import ast

from aerbench.blueprint.builtins import ZERO
from aerbench.blueprint.errors import Flaw
from aerbench.blueprint.runtime import wrap
from aerbench.blueprint.scope import ARRAYS, VALUES, Scope, truth
from aerbench.blueprint.tree import Compare, Expr, Int, Op, Texts, Type

ASSOCIATIVE = (ast.Add, ast.BitAnd, ast.BitOr, ast.BitXor)

_BINARY: dict[type[ast.operator], str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "power",
    ast.LShift: "<<",
    ast.RShift: ">>",
    ast.BitAnd: "&",
    ast.BitOr: "|",
    ast.BitXor: "^",
}
_ORDERINGS: dict[type[ast.cmpop], str] = {
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
}


def binary(scope: Scope, operator: ast.operator, left: Expr, right: Expr) -> Expr:
    name = _BINARY.get(type(operator))
    if name is None:
        raise Flaw("there are only integers, so `/` and `@` don't exist. To divide, write //.")
    scope.work += 1
    if name == "+" and left.type in ARRAYS:
        return Op("concat", (left, scope.require(right, left.type, what="after +")), left.type)
    if name == "*" and left.type in ARRAYS:
        return Op("repeat", (left, scope.integer(right)), left.type)
    if name == "*" and right.type in ARRAYS:
        return Op("times", (scope.integer(left), right), right.type)
    return Op(name, (scope.integer(left), scope.integer(right)))


def unary(scope: Scope, operator: ast.unaryop, value: Expr) -> Expr:
    if isinstance(operator, ast.Not):
        return Op("not", (truth(scope.require(value, *VALUES)),))
    scope.integer(value)
    if isinstance(operator, ast.USub):
        return Int(wrap(-value.value)) if isinstance(value, Int) else Op("-", (ZERO, value))
    return Op("^", (value, Int(-1))) if isinstance(operator, ast.Invert) else value


def comparison(scope: Scope, operators: list[ast.cmpop], operands: list[Expr]) -> Expr:
    left, right = operands[:2]
    match operators:
        case [ast.In() | ast.NotIn() as operator]:
            return _negated(_membership(scope, left, right), isinstance(operator, ast.NotIn))
        case [ast.Eq() | ast.NotEq() as operator] if left.type in ARRAYS:
            same = Op("same", (left, scope.require(right, left.type, what="in this comparison")))
            return _negated(same, isinstance(operator, ast.NotEq))
    if not all(type(operator) in _ORDERINGS for operator in operators):
        raise Flaw("`is` doesn't exist, and `in` can't be chained. Use ==, and join comparisons with `and`.")
    return Compare(tuple(_ORDERINGS[type(each)] for each in operators), tuple(map(scope.integer, operands)))


def _membership(scope: Scope, value: Expr, among: Expr) -> Expr:
    if isinstance(among, Texts):
        return Op("has_text", (scope.require(value, Type.BYTES), among))
    if value.type is Type.BYTES:
        return Op("has_part", (value, scope.require(among, Type.BYTES, what="after `in`")))
    return Op("has", (scope.integer(value), scope.require(among, *ARRAYS, what="after `in`")))


def _negated(value: Expr, negate: bool) -> Expr:
    return Op("not", (value,)) if negate else value
