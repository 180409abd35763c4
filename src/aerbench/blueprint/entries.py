"""Turns each rule, and each field's layout and codec, into functions of the tree."""

import ast
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import get_args

from aerbench.blueprint import limits
from aerbench.blueprint.builtins import ONE, ZERO
from aerbench.blueprint.errors import Flaw, quoted
from aerbench.blueprint.expressions import condition, expression
from aerbench.blueprint.inverse import invert
from aerbench.blueprint.library import Library, attempt, field_label
from aerbench.blueprint.model import Field, Order, Role, Rule
from aerbench.blueprint.runtime import wrap
from aerbench.blueprint.scope import Scope, steps_for
from aerbench.blueprint.source import check_name, parse_block, parse_expression
from aerbench.blueprint.statements import Statements
from aerbench.blueprint.tree import (
    Assign,
    Block,
    Branch,
    Call,
    Do,
    Each,
    Entry,
    Expr,
    For,
    If,
    Int,
    Op,
    Return,
    SetItem,
    Shared,
    Spend,
    Type,
    Var,
)

DATA = Var("data", Type.BYTES)


@dataclass(frozen=True)
class Checked:
    """The entries that one rule or field gives, and the labels of what they mention."""

    needs: frozenset[str] = frozenset()
    rule: Entry | None = None
    loader: Entry | None = None
    storer: Entry | None = None
    sealer: Entry | None = None
    """Sets a checksum, once everything else is stored."""


def rule_label(rule: Rule) -> str:
    return f"rule {quoted(rule.name)}"


def check_rule(library: Library, rule: Rule, number: int) -> Checked:
    """The rule's function returns whether it fired."""
    with _part(Scope(library), "when"):
        when = parse_expression(rule.when.strip() or "True")
    with _part(Scope(library), "do"):
        do = parse_block(rule.do)
    return check_parsed_rule(library, rule, number, when, do)


def check_parsed_rule(
    library: Library, rule: Rule, number: int, when: ast.expr, do: list[ast.stmt]
) -> Checked:
    scope = Scope(library)
    with _part(scope, "when"):
        test = condition(scope, when)
    with _part(scope, "do"):
        body = Statements(scope, in_rule=True).branch(do)
    whole = (If((Branch(test, (*body, Return(ONE))),)), Return(ZERO))
    entry = Entry(rule_label(rule), scope.function(f"rule_{number}", whole, Type.INT), scope.cost)
    return Checked(frozenset(scope.needs.names), rule=entry)


def declare(field: Field) -> Shared:
    check_name(field.name)
    for holds, remedy in _requirements(field):
        if not holds:
            raise Flaw(remedy)
    var = Var(f"g_{field.name}", Type.INT if field.count is None else Type.LIST, shared=True)
    return Shared(field.name, var, wrap(field.start), field.count or 0)


def _requirements(field: Field) -> Iterator[tuple[bool, str]]:
    yield 1 <= field.size <= 8, "`size` must be from 1 to 8. For more bytes, give a `count`."
    yield field.order in get_args(Order), "`order` must be little or big."
    yield field.role in get_args(Role), f"`role` must be one of {', '.join(get_args(Role))}."
    yield -(2**63) <= field.start < 2**64, "`start` must fit in 64 bits."
    count = 1 if field.count is None else field.count
    yield 1 <= count <= limits.FIELD_COUNT, f"`count` must be from 1 to {limits.FIELD_COUNT:,}."
    yield field.count is None or not _is_computed(field), "a checksum with `encode` can't have a `count`."
    low, high = field.bits or (0, 0)
    yield 0 <= low <= high < 8 * field.size, f"`bits` must be [low, high], from 0 to {8 * field.size - 1}."
    stride = field.size if field.stride is None else field.stride
    yield stride >= field.size, "`stride` must be at least `size`."
    within = 0 <= (field.offset or 0) <= limits.FILE_SPAN - stride * count
    yield field.offset is None or within, f"`offset` must put it within the first {limits.FILE_SPAN:,} bytes."


def _is_computed(field: Field) -> bool:
    return field.role == "checksum" and bool(field.encode)


def check_field(library: Library, field: Field, var: Var) -> Checked:
    if field.offset is None:
        return Checked()
    codec = _Codec(library, field, var)
    loader = codec.loader()
    if not _is_computed(field):
        storer = codec.storer(field.encode)
        return Checked(frozenset(codec.needs), loader=loader, storer=storer)
    sealer = codec.sealer(loader)
    plain = None if field.decode else codec.storer(None)
    return Checked(frozenset(codec.needs), loader=loader, storer=plain, sealer=sealer)


class _Codec:
    def __init__(self, library: Library, field: Field, var: Var) -> None:
        self.library = library
        self.field = field
        self.var = var
        self.needs: set[str] = set()
        self.index = Var("index", Type.INT)

    def loader(self) -> Entry:
        scope = self._scope()
        value: Expr = Op("peek", (DATA, *self._place(), Int(int(self.field.signed))))
        before: Block = ()
        if self.field.decode:
            with _part(scope, "decode"):
                before, value = _given(scope, "raw", value, parse_expression(self.field.decode))
        put = SetItem(value, self.var, self.index) if self.field.count else Assign(self.var, value)
        return self._entry(scope, "load", (*before, put))

    def storer(self, encode: str | None) -> Entry:
        scope = self._scope()
        value: Expr = Op("item", (self.var, self.index)) if self.field.count else self.var
        before: Block = ()
        if encode:
            with _part(scope, "encode"):
                before, value = _given(scope, "value", value, parse_expression(encode))
        elif self.field.decode:
            with _part(scope, "decode"):
                inverse = invert(parse_expression(self.field.decode), self._constant)
                before, value = _given(scope, "raw", value, inverse)
        return self._entry(scope, "store", (*before, self._poke(DATA, value)))

    def sealer(self, loader: Entry) -> Entry:
        scope = self._scope()
        with _part(scope, "encode"):
            copy = Op("copy", (DATA,), Type.BYTES)
            (assign,), value = _given(scope, "data", copy, parse_expression(self.field.encode or ""))
        reload = (Spend(loader.cost), Do(Call(loader.function.name, (DATA,), Type.NONE)))
        body = (assign, self._poke(assign.target, ZERO), self._poke(DATA, value), *reload)
        return self._entry(scope, "seal", body)

    def _scope(self) -> Scope:
        scope = Scope(self.library)
        scope.parameters.append(DATA)
        return scope

    def _constant(self, node: ast.expr) -> int | None:
        found = attempt(lambda: self.library.evaluate(node))
        return found.value if isinstance(found, Int) else None

    def _place(self) -> tuple[Expr, ...]:
        field = self.field
        offset: Expr = Int(field.offset or 0)
        if field.count:
            offset = Op("+", (offset, Op("*", (self.index, Int(field.offsets.step)))))
        low, high = field.bits or (0, 8 * field.size - 1)
        return offset, Int(field.size), Int(int(field.order == "big")), Int(low), Int(high - low + 1)

    def _poke(self, data: Var, value: Expr) -> Do:
        return Do(Op("poke", (data, *self._place(), value), Type.NONE))

    def _entry(self, scope: Scope, verb: str, body: Block) -> Entry:
        self.needs |= scope.needs.names
        cost = steps_for(scope.work) + 2
        if count := self.field.count:
            scope.variables.append(self.index)
            each = Each(self.index, Op("range", (ZERO, Int(count), ONE), Type.LIST))
            body = (For(each, (Spend(cost), *body)),)
        function = scope.function(f"{verb}_{self.field.name}", body)
        return Entry(field_label(self.field.name), function, cost, count or 1)


def _given(scope: Scope, name: str, value: Expr, node: ast.expr) -> tuple[tuple[Assign], Expr]:
    """Checks `node` with `name` standing for `value`, even where a field has that name."""
    scope.names[name] = var = Var(f"v_{name}", value.type)
    scope.variables.append(var)
    return (Assign(var, value),), scope.integer(expression(scope, node))


@contextmanager
def _part(scope: Scope, part: str) -> Iterator[None]:
    try:
        yield
        if scope.needs.drives:
            raise Flaw("it reaches load(), store() or apply(), which only main() and its helpers may call.")
    except Flaw as flaw:
        flaw.part = part
        raise
