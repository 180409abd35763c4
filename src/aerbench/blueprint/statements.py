"""Checks statements, and places the charges for steps, so that both back ends count alike."""

import ast
from collections.abc import Callable
from typing import Any

from aerbench.blueprint.builtins import ONE, ZERO, converted
from aerbench.blueprint.errors import Flaw
from aerbench.blueprint.expressions import condition, expression, kept, loop_head, slice_bounds
from aerbench.blueprint.operators import binary
from aerbench.blueprint.scope import ARRAYS, VALUES, WORK_PER_STEP, Scope, owned, steps_for
from aerbench.blueprint.tree import (
    Assign,
    Block,
    Branch,
    Call,
    Do,
    Expr,
    For,
    If,
    Int,
    Jump,
    Op,
    Return,
    SetItem,
    Spend,
    Stmt,
    Table,
    Text,
    Type,
    Var,
    While,
)

_EMPTY: dict[Type, Expr] = {
    Type.INT: ZERO,
    Type.BYTES: Op("copy", (Text(b""),), Type.BYTES),
    Type.LIST: Op("copy", (Table(()),), Type.LIST),
}
_ADVICE: dict[type[ast.stmt], str] = {
    ast.Import: "nothing can be imported. Write what you need in `functions`.",
    ast.ImportFrom: "nothing can be imported. Write what you need in `functions`.",
    ast.FunctionDef: "a `def` belongs at the top level of `functions`.",
    ast.Raise: 'there are no exceptions. To stop with an error, call fail(1, "message").',
}


class Statements:
    def __init__(self, scope: Scope, *, in_rule: bool = False) -> None:
        self.scope = scope
        self.in_rule = in_rule
        self.result = Type.NONE
        self.returns = 0

    def body(self, nodes: list[ast.stmt]) -> Block:
        """The statements of a whole function. One that falls off its end gives 0, or an empty array."""
        block = self.block(nodes)
        if self.result is Type.NONE or isinstance(block[-1], Return):
            return block
        return (*block, Return(_EMPTY.get(self.result)))

    def block(self, nodes: list[ast.stmt]) -> Block:
        checked: list[Stmt] = []
        for node in nodes:
            with self.scope.nested(node):
                if type(node) not in _CHECKS:
                    other = (
                        f"this statement ({type(node).__name__}) doesn't exist here. Use if, for or while."
                    )
                    raise Flaw(_ADVICE.get(type(node), other))
                checked += _CHECKS[type(node)](self, node)
        return tuple(checked)

    def branch(self, nodes: list[ast.stmt]) -> Block:
        """A block that may be skipped. A long one pays for itself, so that skipping it is free."""
        before = self.scope.work
        block = self._inner(nodes)
        if self.scope.work - before < WORK_PER_STEP:
            return block
        return (Spend(steps_for(self.scope.take_work(before))), *block)

    def _inner(self, nodes: list[ast.stmt]) -> Block:
        self.scope.blocks += 1
        block = self.block(nodes)
        self.scope.blocks -= 1
        return block

    def _loop_body(self, node: ast.For | ast.While, test_work: int = 0) -> Block:
        if node.orelse:
            raise Flaw("a loop has no `else` here. Set a flag before `break`.")
        before = self.scope.work
        with self.scope.loop():
            block = self._inner(node.body)
        return (Spend(steps_for(self.scope.take_work(before) + test_work)), *block)

    def _if(self, node: ast.If) -> Block:
        branches = []
        rest: list[ast.stmt] = [node]
        while len(rest) == 1 and isinstance(link := rest[0], ast.If):
            branches.append(Branch(condition(self.scope, link.test), self.branch(link.body)))
            rest = link.orelse
        return (If(tuple(branches), self.branch(rest)),)

    def _while(self, node: ast.While) -> Block:
        before = self.scope.work
        test = condition(self.scope, node.test)
        return (While(test, self._loop_body(node, self.scope.work - before)),)

    def _for(self, node: ast.For) -> Block:
        self.scope.blocks += 1
        each = loop_head(self.scope, node.target, node.iter, lambda name: self.scope.target(name, Type.INT))
        self.scope.blocks -= 1
        self.scope.work += WORK_PER_STEP
        return (For(each, self._loop_body(node)),)

    def _jump(self, node: ast.Break | ast.Continue) -> Block:
        keyword = "break" if isinstance(node, ast.Break) else "continue"
        if not self.scope.loops:
            raise Flaw(f"`{keyword}` is outside a loop. To leave early, write `return`.")
        return (Jump(keyword),)

    def _return(self, node: ast.Return) -> Block:
        bare = node.value is None or (isinstance(node.value, ast.Constant) and node.value.value is None)
        if self.in_rule:
            if not bare:
                raise Flaw("a rule returns nothing. Assign the value to a field.")
            return (Return(ONE),)
        value = None if bare or node.value is None else owned(expression(self.scope, node.value))
        kind = (
            Type.NONE if value is None or value.type is Type.NONE else self.scope.require(value, *VALUES).type
        )
        if self.returns and kind is not self.result and self.scope.typed:
            raise Flaw(
                f"this returns {kind.value}, but an earlier line returns {self.result.value}. Use one."
            )
        self.result = kind
        self.returns += 1
        return (Do(value), Return()) if value and kind is Type.NONE else (Return(value),)

    def _do(self, node: ast.Expr) -> Block:
        if isinstance(node.value, ast.Constant):
            return ()
        value = expression(self.scope, node.value)
        if not isinstance(node.value, ast.Call):
            raise Flaw("this expression does nothing. To assign, write = or +=.")
        return (Do(value),) if isinstance(value, Op | Call) else (Assign(self._temporary(value), value),)

    def _global(self, node: ast.Global) -> Block:
        self.scope.declared_global.update(node.names)
        return ()

    def _annotated(self, node: ast.AnnAssign) -> Block:
        return self._put(node.target, kept(self.scope, node.value)) if node.value else ()

    def _assign(self, node: ast.Assign) -> Block:
        match node.targets, node.value:
            case [ast.Tuple(targets)], ast.Tuple(sources) if len(targets) == len(sources):
                held = [self._held(kept(self.scope, source)) for source in sources]
                return (*held, *self._put_each(targets, [each.target for each in held]))
            case [target], source:
                return self._put(target, kept(self.scope, source))
        one = self._held(kept(self.scope, node.value))
        return (one, *self._put_each(node.targets, [one.target] * len(node.targets)))

    def _put_each(self, targets: list[ast.expr], values: list[Var]) -> Block:
        return tuple(
            s for target, value in zip(targets, values, strict=True) for s in self._put(target, value)
        )

    def _put(self, target: ast.expr, value: Expr) -> Block:
        scope = self.scope
        with scope.nested(target):
            match target:
                case ast.Name(name):
                    var = scope.target(name, value.type)
                    if var.shared and var.type is Type.LIST:
                        return (Do(Op("refill", (var, value), Type.NONE)),)
                    return (Assign(var, value),)
                case ast.Subscript(array, ast.Slice() as bounds):
                    return self._splice(value, array, bounds)
                case ast.Subscript(array, index):
                    place = scope.changeable(expression(scope, array))
                    return (SetItem(scope.integer(value), place, scope.integer(expression(scope, index))),)
                case ast.Tuple(targets):
                    return self._unpack(targets, value)
            raise Flaw("only a name, an item or a slice can be assigned.")

    def _splice(self, value: Expr, array: ast.expr, bounds: ast.Slice) -> Block:
        if bounds.step:
            raise Flaw("a slice with a step can't be assigned. Write a loop.")
        place = self.scope.changeable(expression(self.scope, array), resized=True)
        start, stop, _ = slice_bounds(self.scope, bounds)
        return (Do(Op("splice", (converted(self.scope, value, place.type), place, start, stop), Type.NONE)),)

    def _unpack(self, targets: list[ast.expr], value: Expr) -> Block:
        whole = self._held(Op("sized", (self.scope.require(value, *ARRAYS), Int(len(targets))), value.type))
        items = [self._held(Op("item", (whole.target, Int(index)))) for index in range(len(targets))]
        return (whole, *items, *self._put_each(targets, [item.target for item in items]))

    def _augmented(self, node: ast.AugAssign) -> Block:
        scope = self.scope
        if isinstance(node.target, ast.Subscript) and not isinstance(node.target.slice, ast.Slice):
            array = self._held(scope.changeable(expression(scope, node.target.value)))
            index = self._held(scope.integer(expression(scope, node.target.slice)))
            value = scope.integer(expression(scope, node.value))
            new = binary(scope, node.op, Op("item", (array.target, index.target)), value)
            return (array, index, SetItem(new, array.target, index.target))
        if not isinstance(node.target, ast.Name):
            raise Flaw("only a name or an item can be updated.")
        old, value = scope.read(node.target.id), expression(scope, node.value)
        if isinstance(node.op, ast.Add) and old.type in ARRAYS and isinstance(old, Var):
            parts = (scope.changeable(old, resized=True), converted(scope, value, old.type))
            return (Assign(old, Op("grow", parts, old.type)),)
        return self._put(node.target, binary(scope, node.op, old, value))

    def _temporary(self, value: Expr) -> Var:
        self.scope.work += 1
        return self.scope.temporary(value.type)

    def _held(self, value: Expr) -> Assign:
        return Assign(self._temporary(value), value)


_CHECKS: dict[type[ast.stmt], Callable[[Statements, Any], Block]] = {
    ast.AnnAssign: Statements._annotated,
    ast.Assign: Statements._assign,
    ast.AugAssign: Statements._augmented,
    ast.Break: Statements._jump,
    ast.Continue: Statements._jump,
    ast.Expr: Statements._do,
    ast.For: Statements._for,
    ast.Global: Statements._global,
    ast.If: Statements._if,
    ast.Pass: lambda self, node: (),
    ast.Return: Statements._return,
    ast.While: Statements._while,
}
