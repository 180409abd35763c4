"""The built-in functions and methods: each turns checked arguments into operations of the runtimes."""

import inspect
from collections.abc import Callable
from functools import cache

from aerbench.blueprint.errors import Flaw, quoted
from aerbench.blueprint.scope import ARRAYS, VALUES, WORK_PER_STEP, Scope, balanced, truth
from aerbench.blueprint.tree import HIGHEST, Call, Compare, Expr, Int, Op, Text, Texts, Type

INT, BYTES, LIST, NONE = Type.INT, Type.BYTES, Type.LIST, Type.NONE
ZERO, ONE, LAST, END = Int(0), Int(1), Int(-1), Int(HIGHEST)
LITTLE, BIG, SPACE, NEWLINE = Text(b"little"), Text(b"big"), Text(b" "), Text(b"\n")

Builtin = Callable[..., Expr]


def call_builtin(scope: Scope, name: str, args: list[Expr], keywords: dict[str, Expr]) -> Expr:
    """A method's name starts with a dot, and its first argument is what it was called on."""
    if name not in _BUILTINS:
        method = name.startswith(".")
        known = ", ".join(sorted(each for each in _BUILTINS if each.startswith(".") == method))
        remedy = "The methods are" if method else "Define it in `functions`, or use one of"
        raise Flaw(f"{quoted(name)} is not a function of this language. {remedy} {known}.")
    if not all(isinstance(value, Int | Text) for value in keywords.values()):
        raise Flaw(f"the keyword arguments of {name}() must be literals.")
    try:
        _signature(name).bind(scope, *args, **keywords)
    except TypeError as error:
        raise Flaw(f"{name}() can't take these arguments: {str(error)[:100]}.") from None
    scope.work += 2
    return _BUILTINS[name](scope, *args, **keywords)


@cache
def _signature(name: str) -> inspect.Signature:
    return inspect.signature(_BUILTINS[name])


def converted(scope: Scope, value: Expr, kind: Type) -> Expr:
    """An array, as a byte array or as a list."""
    if scope.require(value, *ARRAYS).type is kind:
        return value
    return Op("to_list", (value,), LIST) if kind is LIST else Op("to_bytes", (value, ZERO), BYTES)


def as_text(scope: Scope, value: Expr) -> Expr:
    if scope.require(value, INT, BYTES).type is INT:
        return Op("digits", (value, Int(10), ZERO, ZERO), BYTES)
    return value


def _plain(operation: str, result: Type, *kinds: Type) -> Builtin:
    def check(scope: Scope, /, *args: Expr) -> Expr:
        if len(args) != len(kinds):
            raise Flaw(f"this function takes {len(kinds)} argument(s), not {len(args)}.")
        return Op(operation, tuple(map(scope.require, args, kinds)), result)

    return check


def _extreme(of_two: str, of_array: str) -> Builtin:
    def check(scope: Scope, first: Expr, /, *rest: Expr) -> Expr:
        if not rest:
            return Op(of_array, (scope.require(first, *ARRAYS),))
        scope.work += 2 * len(rest)
        return balanced([scope.integer(each) for each in (first, *rest)], lambda a, b: Op(of_two, (a, b)))

    return check


def _byte_array(in_place: Int) -> Builtin:
    def check(scope: Scope, source: Expr = ZERO, /) -> Expr:
        operation = "zeros" if scope.require(source, *VALUES).type is INT else "to_bytes"
        return Op(operation, (source, in_place), BYTES)

    return check


def _len(scope: Scope, array: Expr, /) -> Expr:
    return Int(len(array.values)) if isinstance(array, Texts) else Op("len", (scope.require(array, *ARRAYS),))


def _sum(scope: Scope, array: Expr, /, start: Expr = ZERO) -> Expr:
    total = Op("total", (scope.require(array, *ARRAYS),))
    return total if start is ZERO else Op("+", (total, scope.integer(start)))


def _int(scope: Scope, value: Expr, /) -> Expr:
    return Op("number", (value,)) if scope.require(value, INT, BYTES).type is BYTES else value


def _bool(scope: Scope, value: Expr, /) -> Expr:
    return Compare(("!=",), (truth(scope.require(value, *VALUES)), ZERO))


def _any(scope: Scope, array: Expr, /) -> Expr:
    return Op("some", (scope.require(array, *ARRAYS),))


def _all(scope: Scope, array: Expr, /) -> Expr:
    return Op("not", (Op("has", (ZERO, scope.require(array, *ARRAYS))),))


def _hex(scope: Scope, value: Expr, /, digits: Expr = ZERO) -> Expr:
    return Op("digits", (scope.integer(value), Int(16), scope.integer(digits), ONE), BYTES)


def _ord(scope: Scope, text: Expr, /) -> Expr:
    if isinstance(text, Text) and len(text.value) == 1:
        return Int(text.value[0])
    if text.type is INT:  # Indexing a string gives an integer already.
        return text
    return Op("item", (Op("sized", (scope.require(text, BYTES), ONE), BYTES), ZERO))


def _chr(scope: Scope, value: Expr, /) -> Expr:
    return converted(scope, Op("list", (scope.integer(value),), LIST), BYTES)


def _list(scope: Scope, array: Expr, /) -> Expr:
    return Op("to_list", (scope.require(array, *ARRAYS),), LIST)


def _reversed(scope: Scope, array: Expr, /) -> Expr:
    return Op("cut", (scope.require(array, *ARRAYS), END, Int(-HIGHEST), LAST), array.type)


def _range(scope: Scope, first: Expr, stop: Expr | None = None, step: Expr = ONE, /) -> Expr:
    bounds = (ZERO, first, step) if stop is None else (first, stop, step)
    return Op("range", tuple(map(scope.integer, bounds)), LIST)


def _is_big(scope: Scope, order: Expr) -> Expr:
    if isinstance(order, Text):
        if order not in (LITTLE, BIG):
            raise Flaw('the byte order must be "little" or "big".')
        return Int(int(order == BIG))
    return Op("same", (scope.require(order, BYTES), BIG))


def _get_int(
    scope: Scope, data: Expr, offset: Expr, size: Expr, /, order: Expr = LITTLE, signed: Expr = ZERO
) -> Expr:
    place = (scope.require(data, BYTES), scope.integer(offset), scope.integer(size))
    return Op("get_int", (*place, _is_big(scope, order), scope.integer(signed)))


def _put_int(
    scope: Scope, data: Expr, offset: Expr, size: Expr, value: Expr, /, order: Expr = LITTLE
) -> Expr:
    place = (scope.changeable(scope.require(data, BYTES)), scope.integer(offset), scope.integer(size))
    return Op("put_int", (*place, scope.integer(value), _is_big(scope, order)), NONE)


def _from_bytes(scope: Scope, data: Expr, /, byteorder: Expr = BIG, *, signed: Expr = ZERO) -> Expr:
    return Op("from_bytes", (converted(scope, data, BYTES), _is_big(scope, byteorder), scope.integer(signed)))


def _to_bytes(
    scope: Scope, value: Expr, /, length: Expr = ONE, byteorder: Expr = BIG, *, signed: Expr = ZERO
) -> Expr:
    """The value wraps to its length, so `signed` makes no difference."""
    return Op("int_bytes", (scope.integer(value), scope.integer(length), _is_big(scope, byteorder)), BYTES)


def _append(scope: Scope, array: Expr, value: Expr, /) -> Expr:
    return Op("append", (scope.changeable(array, resized=True), scope.integer(value)), NONE)


def _extend(scope: Scope, array: Expr, more: Expr, /) -> Expr:
    return Op("extend", (scope.changeable(array, resized=True), converted(scope, more, array.type)), NONE)


def _pop(scope: Scope, array: Expr, index: Expr = LAST, /) -> Expr:
    return Op("pop", (scope.changeable(array, resized=True), scope.integer(index)))


def _copy(scope: Scope, array: Expr, /) -> Expr:
    return Op("copy", (scope.require(array, *ARRAYS),), array.type)


def _find(scope: Scope, data: Expr, part: Expr, start: Expr = ZERO, /) -> Expr:
    part = _chr(scope, part) if part.type is INT else scope.require(part, BYTES)
    return Op("find", (scope.require(data, BYTES), part, scope.integer(start)))


def _print(scope: Scope, /, *values: Expr, sep: Expr = SPACE, end: Expr = NEWLINE) -> Expr:
    return Op("say", (_line(scope, values, sep, end),), NONE)


def _fail(scope: Scope, status: Expr, /, *values: Expr, sep: Expr = SPACE, end: Expr = NEWLINE) -> Expr:
    message = _line(scope, values, sep, end) if values else Text(b"")
    return Op("fail", (scope.integer(status), message), NONE)


def _line(scope: Scope, values: tuple[Expr, ...], sep: Expr, end: Expr) -> Expr:
    parts = [part for value in values for part in (scope.require(sep, BYTES), as_text(scope, value))]
    return Op("join", (*parts[1:], scope.require(end, BYTES)), BYTES)


def _drive(scope: Scope, function: str, result: Type, *args: Expr) -> Expr:
    scope.needs.drives = True
    scope.work += WORK_PER_STEP
    return Call(function, tuple(scope.require(each, BYTES) for each in args), result)


def _apply(scope: Scope, command: Expr, /) -> Expr:
    if not isinstance(command, Text):
        raise Flaw('apply() takes the name of a command as a literal, as in apply("month").')
    return _drive(scope, scope.outside.applier(command.value), NONE)


_BUILTINS: dict[str, Builtin] = {
    "abs": _plain("abs", INT, INT),
    "all": _all,
    "any": _any,
    "bool": _bool,
    "bytearray": _byte_array(in_place=ONE),
    "bytes": _byte_array(in_place=ZERO),
    "chr": _chr,
    "clamp": _plain("clamp", INT, INT, INT, INT),
    "get_int": _get_int,
    "hex": _hex,
    "int": _int,
    "int.from_bytes": _from_bytes,
    "len": _len,
    "list": _list,
    "max": _extreme("most", "highest"),
    "min": _extreme("least", "lowest"),
    "ord": _ord,
    "put_int": _put_int,
    "range": _range,
    "reversed": _reversed,
    "str": lambda scope, value, /: as_text(scope, value),
    "sum": _sum,
    ".append": _append,
    ".copy": _copy,
    ".extend": _extend,
    ".find": _find,
    ".isdigit": _plain("is_digits", INT, BYTES),
    ".pop": _pop,
    ".startswith": _plain("starts", INT, BYTES, BYTES),
    ".to_bytes": _to_bytes,
    "apply": _apply,
    "arg": _plain("arg", BYTES, INT),
    "argc": _plain("argc", INT),
    "exists": _plain("exists", INT, BYTES),
    "fail": _fail,
    "load": lambda scope, data, /: _drive(scope, "load", NONE, data),
    "print": _print,
    "read": _plain("read", BYTES, BYTES),
    "store": lambda scope, data, /: _drive(scope, "store", BYTES, data),
    "write": _plain("write", NONE, BYTES, BYTES),
}
