"""Checks expressions. Only the kinds of syntax in `_CHECKS` pass."""

import ast
import re
from collections.abc import Callable
from typing import Any

from aerbench.blueprint import operators
from aerbench.blueprint.builtins import END, ONE, ZERO, as_text, call_builtin
from aerbench.blueprint.errors import Flaw
from aerbench.blueprint.runtime import wrap
from aerbench.blueprint.scope import ARRAYS, VALUES, Scope, balanced, owned, steps_for, truth
from aerbench.blueprint.tree import (
    HIGHEST,
    Choice,
    Each,
    Expr,
    Gather,
    Int,
    Logic,
    Op,
    Table,
    Text,
    Texts,
    Type,
    Var,
)

_FORMAT = re.compile(r"(0?)([0-9]{0,2})([dx]?)")
_LONG_CHAIN = 8
_ADVICE: dict[type[ast.expr], str] = {
    ast.Attribute: "attributes don't exist here. Write a field's name alone.",
    ast.Lambda: "`lambda` doesn't exist here. Write a `def` in `functions`.",
    ast.Dict: "dictionaries don't exist here. Index a table, as in [3, 5, 8][i], or use if and elif.",
    ast.NamedExpr: "`:=` doesn't exist here. Assign in a statement of its own.",
}


def expression(scope: Scope, node: ast.expr) -> Expr:
    with scope.nested(node):
        if type(node) not in _CHECKS:
            other = f"this syntax ({type(node).__name__}) doesn't exist here. Use integers and byte arrays."
            raise Flaw(_ADVICE.get(type(node), other))
        return _CHECKS[type(node)](scope, node)


def condition(scope: Scope, node: ast.expr) -> Expr:
    """An integer that is 0 when `node` is false. Its `and` and `or` may mix types, unlike a value's."""
    if not isinstance(node, ast.BoolOp):
        return truth(scope.require(expression(scope, node), *VALUES))
    with scope.nested(node):
        return Logic(_word(node), tuple([condition(scope, value) for value in node.values]), Type.INT)


def kept(scope: Scope, node: ast.expr) -> Expr:
    """A value that is about to be assigned, passed or returned."""
    return owned(scope.require(expression(scope, node), *VALUES))


def slice_bounds(scope: Scope, node: ast.Slice) -> tuple[Expr, Expr, Int]:
    start, stop, step = [
        part and scope.integer(expression(scope, part)) for part in (node.lower, node.upper, node.step)
    ]
    step = step or ONE
    if not isinstance(step, Int) or not step.value:
        raise Flaw("the step of a slice must be a literal other than 0.")
    if step.value > 0:
        return start or ZERO, stop or END, step
    return start or END, stop or Int(-HIGHEST), step


def loop_head(scope: Scope, target: ast.expr, source: ast.expr, bind: Callable[[str], Var]) -> Each:
    match target, source:
        case ast.Tuple([ast.Name(index), ast.Name(item)]), ast.Call(ast.Name("enumerate"), [array, *rest]):
            assert isinstance(source, ast.Call)
            first = _first_index(scope, rest + [each.value for each in source.keywords])
            checked = scope.require(expression(scope, array), *ARRAYS)
            counter = bind(index)
            return Each(bind(item), checked, counter, first)
        case ast.Name(item), _:
            checked = scope.require(expression(scope, source), *ARRAYS)
            return Each(bind(item), checked)
    raise Flaw("write a loop as `for x in range(n)`, `for b in data` or `for i, b in enumerate(data)`.")


def _first_index(scope: Scope, nodes: list[ast.expr]) -> int:
    match [expression(scope, node) for node in nodes]:
        case []:
            return 0
        case [Int(first)] if abs(first) < 2**32:
            return first
    raise Flaw("enumerate() can only start at a small literal. Add to the index inside the loop.")


def _constant(scope: Scope, node: ast.Constant) -> Expr:
    match node.value:
        case int(value) if value < 2**64:
            return Int(wrap(int(value)))
        case int():
            raise Flaw("this integer needs more than 64 bits. Use a smaller one.")
        case bytes(value):
            return Text(value)
        case str(value):
            return Text(value.encode(errors="surrogatepass"))
    raise Flaw("a literal must be an integer, a string or bytes. For a fraction, write x * 3 // 2.")


def _binary(scope: Scope, node: ast.BinOp) -> Expr:
    terms, left = [node.right], node.left
    while isinstance(left, ast.BinOp) and type(left.op) is type(node.op):
        terms.append(left.right)
        left = left.left
    if len(terms) < _LONG_CHAIN or not isinstance(node.op, operators.ASSOCIATIVE):
        return operators.binary(scope, node.op, expression(scope, node.left), expression(scope, node.right))
    values = [expression(scope, term) for term in (left, *reversed(terms))]
    return balanced(values, lambda a, b: operators.binary(scope, node.op, a, b))


def _unary(scope: Scope, node: ast.UnaryOp) -> Expr:
    check = condition if isinstance(node.op, ast.Not) else expression
    return operators.unary(scope, node.op, check(scope, node.operand))


def _compare(scope: Scope, node: ast.Compare) -> Expr:
    return operators.comparison(
        scope, node.ops, [expression(scope, n) for n in (node.left, *node.comparators)]
    )


def _word(node: ast.BoolOp) -> str:
    return "and" if isinstance(node.op, ast.And) else "or"


def _logic(scope: Scope, node: ast.BoolOp) -> Expr:
    values = [kept(scope, value) for value in node.values]
    what = f"on each side of `{_word(node)}`"
    return Logic(
        _word(node), tuple(scope.require(v, values[0].type, what=what) for v in values), values[0].type
    )


def _choice(scope: Scope, node: ast.IfExp) -> Expr:
    test, yes, no = condition(scope, node.test), kept(scope, node.body), kept(scope, node.orelse)
    return Choice(test, yes, scope.require(no, yes.type, what="after `else`"), yes.type)


def _table(scope: Scope, node: ast.List | ast.Tuple | ast.Set) -> Expr:
    before = scope.work
    items = [expression(scope, item) for item in node.elts]
    numbers = tuple(item.value for item in items if isinstance(item, Int))
    texts = tuple(item.value for item in items if isinstance(item, Text))
    if len(items) in (len(numbers), len(texts)):
        scope.take_work(before)
        return Texts(texts) if texts else Table(numbers)
    what = "in a list (which holds integers, or else string literals alone)"
    return Op("list", tuple(scope.require(item, Type.INT, what=what) for item in items), Type.LIST)


def _subscript(scope: Scope, node: ast.Subscript) -> Expr:
    array = expression(scope, node.value)
    if isinstance(node.slice, ast.Slice):
        return Op("cut", (scope.require(array, *ARRAYS), *slice_bounds(scope, node.slice)), array.type)
    index = scope.integer(expression(scope, node.slice))
    if isinstance(array, Texts):
        return Op("pick", (array, index), Type.BYTES)
    return Op("item", (scope.require(array, *ARRAYS, what="before [...]"), index))


def _call(scope: Scope, node: ast.Call) -> Expr:
    match node.func:
        case ast.Name(name):
            nodes = node.args
        case ast.Attribute(ast.Name("int"), "from_bytes"):
            name, nodes = "int.from_bytes", node.args
        case ast.Attribute(receiver, method):
            name, nodes = f".{method}", [receiver, *node.args]
        case _:
            raise Flaw("only a function's name can be called.")
    args = [expression(scope, each) for each in nodes]
    keywords = {each.arg: expression(scope, each.value) for each in node.keywords if each.arg}
    if len(keywords) != len(node.keywords):
        raise Flaw("give each argument once, without **.")
    return scope.outside.call(scope, name, args, keywords) or call_builtin(scope, name, args, keywords)


def _gather(scope: Scope, node: ast.ListComp | ast.GeneratorExp) -> Expr:
    if len(node.generators) != 1 or node.generators[0].is_async:
        raise Flaw("a comprehension has one `for`. Write nested loops as statements.")
    head = node.generators[0]
    hidden: dict[str, Var | None] = {}

    def bind(name: str) -> Var:
        hidden.setdefault(name, scope.names.get(name))
        scope.names[name] = scope.temporary(Type.INT)
        return scope.names[name]

    with scope.loop():
        each = loop_head(scope, head.target, head.iter, bind)
        before = scope.work
        tests = tuple([condition(scope, test) for test in head.ifs])
        element = scope.integer(expression(scope, node.elt))
    for name, earlier in hidden.items():
        del scope.names[name]
        scope.names.update({name: earlier} if earlier else {})
    paid = Op("prepaid", (each.source, Int(steps_for(scope.take_work(before)))), Type.LIST)
    test = Logic("and", tests, Type.INT) if tests else ONE
    return Gather(Each(each.item, paid, each.index, each.first_index), test, element)


def _formatted(scope: Scope, node: ast.FormattedValue) -> Expr:
    value = expression(scope, node.value)
    match node.conversion, node.format_spec:
        case -1, None:
            return as_text(scope, value)
        case -1, ast.JoinedStr([ast.Constant(str(spec))]) if found := _FORMAT.fullmatch(spec):
            style = (Int(16 if found[3] == "x" else 10), Int(int(found[2] or 0)), Int(len(found[1])))
            return Op("digits", (scope.integer(value), *style), Type.BYTES)
    raise Flaw("the formats are {x}, {n:5}, {n:05d} and {n:04x}.")


def _joined(scope: Scope, node: ast.JoinedStr) -> Expr:
    return Op("join", tuple([expression(scope, part) for part in node.values]) or (Text(b""),), Type.BYTES)


_CHECKS: dict[type[ast.expr], Callable[[Scope, Any], Expr]] = {
    ast.BinOp: _binary,
    ast.BoolOp: _logic,
    ast.Call: _call,
    ast.Compare: _compare,
    ast.Constant: _constant,
    ast.FormattedValue: _formatted,
    ast.GeneratorExp: _gather,
    ast.IfExp: _choice,
    ast.JoinedStr: _joined,
    ast.List: _table,
    ast.ListComp: _gather,
    ast.Name: lambda scope, node: scope.read(node.id),
    ast.Set: _table,
    ast.Subscript: _subscript,
    ast.Tuple: _table,
    ast.UnaryOp: _unary,
}
