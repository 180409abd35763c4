"""Works out the value of a top-level constant."""

import operator
from collections.abc import Callable

from aerbench.blueprint.errors import Flaw
from aerbench.blueprint.runtime import wrap
from aerbench.blueprint.tree import Expr, Int, Op, Table, Text, Texts

_ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "//": operator.floordiv,
    "%": operator.mod,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    ">>": operator.rshift,
    "<<": lambda value, by: value << min(by, 64),
    "power": lambda base, exponent: pow(base, exponent, 2**64),
}
_SMALL = 1024
"""The longest table that is converted here, where no steps are counted."""


def fold(value: Expr) -> Int | Text | Table | Texts:
    if isinstance(value, Int | Text | Table | Texts):
        return value
    if isinstance(value, Op):
        match value.name, [fold(each) for each in value.args]:
            case name, [Int(left), Int(right)] if name in _ARITHMETIC:
                return Int(_arithmetic(name, left, right))
            case "list", items:
                return Table(tuple(item.value for item in items if isinstance(item, Int)))
            case "to_bytes", [Table(values) | Text(values), _] if len(values) <= _SMALL:
                return Text(bytes(each & 255 for each in values))
            case "len", [Table(values) | Text(values)]:
                return Int(len(values))
    raise Flaw(
        "a constant is a literal, a table, or arithmetic on them. Compute anything else in a function."
    )


def _arithmetic(name: str, left: int, right: int) -> int:
    if name in ("//", "%") and not right:
        raise Flaw("it divides by zero.")
    if name in ("<<", ">>", "power") and right < 0:
        raise Flaw("a shift or an exponent can't be negative.")
    return wrap(_ARITHMETIC[name](left, right))
