"""The small mistakes that can be made in a piece of code, on Python's syntax tree."""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from aerbench.blueprint.tree import Expr, Int, Table, Text

Node = TypeVar("Node", bound=ast.AST)

_COMPARISONS: dict[type[ast.cmpop], tuple[type[ast.cmpop], ...]] = {
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
}
_ORDERED = (ast.Sub, ast.FloorDiv, ast.Mod, ast.LShift, ast.RShift, ast.Pow)
_OTHER_ORDER = {"big": "little", "little": "big"}
_UNCHANGED = ("func", "annotation", "returns", "format_spec")


@dataclass(frozen=True)
class Slip(Generic[Node]):
    whole: Node
    """The code with the mistake in it. It shares every other node with the original."""
    old: ast.AST
    new: ast.AST

    def __str__(self) -> str:
        old, new = (ast.unparse(node).partition("\n")[0] for node in (self.old, self.new))
        return f"`{new}` for `{old}`"


@dataclass(frozen=True)
class Slips:
    neighbours: Mapping[str, str]
    """For a variable, the one that it might be taken for."""
    constants: Mapping[str, Expr]

    def of(self, node: Node) -> Iterator[Slip[Any]]:
        yield from (Slip(ast.copy_location(new, node), node, new) for new in self._rivals(node))
        for slot, value in ast.iter_fields(node):
            if isinstance(value, ast.expr | ast.keyword) and slot not in _UNCHANGED:
                yield from (_lifted(node, slot, slip.whole, slip) for slip in self.of(value))
            elif isinstance(value, list):
                for place, item in enumerate(value):
                    for slip in self.of(item) if isinstance(item, ast.AST) else ():
                        yield _lifted(node, slot, [*value[:place], slip.whole, *value[place + 1 :]], slip)

    def _rivals(self, node: ast.AST) -> Iterator[ast.AST]:
        match node:
            case ast.Constant(value):
                yield from map(ast.Constant, _near_values(value))
            case ast.Name(name, ast.Load()) if name in self.neighbours:
                yield ast.Name(self.neighbours[name], ast.Load())
            case ast.Name(name, ast.Load()) if name in self.constants:
                yield from _near_constants(self.constants[name], node)
            case ast.AugAssign(ast.Name(name) as target) if name in self.neighbours:
                yield _with(node, "target", _with(target, "id", self.neighbours[name]))
            case ast.Compare(_, operators):
                for place, operator in enumerate(operators):
                    for other in _COMPARISONS.get(type(operator), ()):
                        yield _with(node, "ops", [*operators[:place], other(), *operators[place + 1 :]])
            case ast.BinOp(left, operator, right) if isinstance(operator, _ORDERED) and not _is_literal(
                left, right
            ):
                yield ast.BinOp(right, operator, left)
            case ast.BoolOp(_, values):
                for place in range(len(values)):
                    rest = [*values[:place], *values[place + 1 :]]
                    yield _with(node, "values", rest) if rest[1:] else _with(rest[0], "lineno", node.lineno)
            case ast.UnaryOp(ast.Not(), operand):
                yield _with(operand, "lineno", node.lineno)


def _is_literal(*nodes: ast.expr) -> bool:
    return any(isinstance(node, ast.Constant) for node in nodes)


def _near_values(value: object) -> Iterator[Any]:
    match value:
        case bool():
            yield not value
        case int():
            yield from (value + 1, value - 1)
        case bytes():
            yield from (value[:at] + bytes([byte ^ 1]) + value[at + 1 :] for at, byte in enumerate(value))
        case str() if value in _OTHER_ORDER:
            yield _OTHER_ORDER[value]


def _near_constants(constant: Expr, use: ast.AST) -> Iterator[ast.expr]:
    """A named constant is changed where it is used, one use at a time."""
    match constant:
        case Int(value) | Text(value):
            yield from map(ast.Constant, _near_values(value))
        case Table(values):
            for at, step in ((at, step) for at in range(len(values)) for step in (1, -1)):
                items = [ast.Constant(value + step * (place == at)) for place, value in enumerate(values)]
                yield ast.List([ast.copy_location(item, use) for item in items], ast.Load())


def _with(node: Node, slot: str, value: object) -> Node:
    changed = type(node).__new__(type(node))
    vars(changed).update(vars(node), **{slot: value})
    return changed


def _lifted(parent: Node, slot: str, value: object, slip: Slip[Any]) -> Slip[Node]:
    """The slip as part of its parent. A bare name or number says too little, so the parent describes it."""
    whole = _with(parent, slot, value)
    if isinstance(slip.old, ast.Name | ast.Constant) and not isinstance(parent, ast.If | ast.While):
        return Slip(whole, parent, whole)
    return Slip(whole, slip.old, slip.new)
