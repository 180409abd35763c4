"""Exact arithmetic on an expression that anybody may have written. It is parsed, and never evaluated as code."""

import ast
import operator
from collections.abc import Callable
from decimal import Decimal, localcontext

MAX_CHARACTERS = 1000
_DIGITS = 28
_OPERATORS: dict[type, Callable[[Decimal, Decimal], Decimal]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}
_FUNCTIONS: dict[str, Callable[[Decimal], Decimal]] = {
    "abs": Decimal.copy_abs,
    "sqrt": Decimal.sqrt,
    "ln": Decimal.ln,
    "log10": Decimal.log10,
    "exp": Decimal.exp,
}
GRAMMAR = f"numbers without commas, + - * / **, brackets, and {', '.join(_FUNCTIONS)}"


def calculated(expression: str) -> str:
    """Raises ValueError, with a message for the agent."""
    try:
        with localcontext(prec=_DIGITS, Emax=999, Emin=-999):
            value = +_value(ast.parse(expression.strip().replace("^", "**"), mode="eval").body)
            if value.is_finite():
                return f"{value.normalize():f}"
    except (SyntaxError, RecursionError, MemoryError, ValueError):
        raise ValueError(f"the expression may hold only {GRAMMAR}.") from None
    except ArithmeticError:
        pass
    raise ValueError("the expression has no value, or one that is too large.")


def _value(node: ast.expr) -> Decimal:
    match node:
        case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
            return Decimal(str(number))
        case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
            return -_value(operand) if isinstance(sign, ast.USub) else _value(operand)
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](_value(left), _value(right))
        case ast.Call(func=ast.Name(id=name), args=[argument], keywords=[]) if name in _FUNCTIONS:
            return _FUNCTIONS[name](_value(argument))
    raise ValueError
