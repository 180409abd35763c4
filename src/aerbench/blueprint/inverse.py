"""Derives a field's `encode` from its `decode`."""

import ast
from collections.abc import Callable

from aerbench.blueprint.errors import Flaw

_NEEDED = (
    "`encode` is needed, because this `decode` can't be inverted. Give what is stored as an expression of"
    " `value`."
)


def invert(decode: ast.expr, constant: Callable[[ast.expr], int | None]) -> ast.expr:
    """Undoes each step of `decode`, outermost first.

    The result is an expression of `raw` too, which there stands for the value: so it can't capture a field
    named `value` that `decode` mentions.
    """
    result: ast.expr = ast.copy_location(ast.Name("raw"), decode)
    holders = _holding_raw(decode)
    step = decode
    while not _is_raw(step):
        step, result = _undo(step, result, holders, constant)
        ast.copy_location(result, decode)
    return result


def _undo(
    step: ast.expr, result: ast.expr, holders: set[ast.AST], constant: Callable[[ast.expr], int | None]
) -> tuple[ast.expr, ast.expr]:
    """The operand of `step` that holds `raw`, and its value when the whole step's is `result`."""
    if isinstance(step, ast.UnaryOp) and not isinstance(step.op, ast.Not):
        return step.operand, ast.UnaryOp(step.op, result)
    if not isinstance(step, ast.BinOp) or (step.left in holders) == (step.right in holders):
        raise Flaw(_NEEDED)
    on_left = step.left in holders
    inner, other = (step.left, step.right) if on_left else (step.right, step.left)
    match step.op:
        case ast.BitXor() | ast.BitAnd():
            return inner, ast.BinOp(result, step.op, other)
        case ast.Add():
            return inner, ast.BinOp(result, ast.Sub(), other)
        case ast.Sub():
            return inner, ast.BinOp(result, ast.Add(), other) if on_left else ast.BinOp(
                other, step.op, result
            )
        case ast.Mod() if on_left and (modulus := constant(other) or 0) > 0 and modulus.bit_count() == 1:
            return inner, ast.BinOp(result, step.op, other)
    raise Flaw(_NEEDED)


def _is_raw(node: ast.AST) -> bool:
    return isinstance(node, ast.Name) and node.id == "raw"


def _holding_raw(decode: ast.expr) -> set[ast.AST]:
    holders: set[ast.AST] = set()
    for node in reversed(list(ast.walk(decode))):
        if _is_raw(node) or not holders.isdisjoint(ast.iter_child_nodes(node)):
            holders.add(node)
    return holders
