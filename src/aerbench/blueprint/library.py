"""The names that all code shares: fields, inputs, constants and functions."""

import ast
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from aerbench.blueprint import limits
from aerbench.blueprint.constants import fold
from aerbench.blueprint.errors import Flaw, quoted
from aerbench.blueprint.expressions import expression
from aerbench.blueprint.scope import VALUES, WORK_PER_STEP, Needs, Scope, owned
from aerbench.blueprint.source import TOO_DEEP, Piece, check_name
from aerbench.blueprint.statements import Statements
from aerbench.blueprint.tree import Call, Expr, Function, Spend, Type, Var

T = TypeVar("T")

Signature = tuple[Type, ...] | None
"""The types of a call's arguments. None stands for no call at all."""

_CALL_LEVELS = 3
"""The checker's own frames between a call and the body that it calls, in levels of nesting."""


@dataclass(frozen=True)
class Instance:
    """A function, checked for one list of argument types."""

    function: Function
    needs: Needs


def attempt(check: Callable[[], T]) -> T | Flaw:
    try:
        return check()
    except Flaw as flaw:
        return flaw.with_traceback(None)
    except RecursionError:  # The limits allow for some 250 frames of the caller's, and it may have more.
        return Flaw(TOO_DEEP)


def field_label(name: str) -> str:
    return f"field {quoted(name)}"


def piece_label(piece: Piece) -> str:
    if piece.name is None:
        return "functions"
    return f"{'function' if piece.text.startswith('def') else 'constant'} {quoted(piece.name)}"


class Library:
    def __init__(self) -> None:
        self.depth = 0
        self.closed = False
        """Once the program is linked, it takes no more functions."""
        self.variables: dict[str, Var | Flaw] = {}
        self.constants: dict[str, Expr | Flaw] = {}
        self.definitions: dict[str, Piece] = {}
        self.defaults: dict[str, list[Expr]] = {}
        self.instances: dict[str, dict[Signature, Instance | Flaw]] = defaultdict(dict)
        self.commands: dict[bytes, str] = {}
        """The function that applies each command, for the commands that some code applies."""
        self._open: set[str] = set()
        self._in_constant = False

    def shared(self, scope: Scope, name: str) -> Var | None:
        found = self.variables.get(name)
        if isinstance(found, Flaw):
            raise found.passed_on(field_label(name))
        if found:
            scope.needs.names.add(field_label(name))
        return found

    def constant(self, scope: Scope, name: str) -> Expr | None:
        found = self.constants.get(name)
        if isinstance(found, Flaw):
            raise found.passed_on(f"constant {quoted(name)}")
        return found

    def applier(self, command: bytes) -> str:
        return self.commands.setdefault(command, f"apply_{len(self.commands)}")

    def call(self, scope: Scope, name: str, args: list[Expr], keywords: dict[str, Expr]) -> Expr | None:
        piece = self.definitions.get(name)
        if piece is None:
            return None
        label = piece_label(piece)
        if self._in_constant:
            raise Flaw(f"a constant can't call {label}. Call it where the value is needed.")
        if isinstance(piece.node, Flaw):
            raise piece.node.passed_on(label)
        if name in self._open:
            raise Flaw(f"{label} calls itself, and there is no recursion. Write a loop.")
        assert isinstance(piece.node, ast.FunctionDef)
        values = tuple(owned(scope.require(v, *VALUES)) for v in self._bound(piece.node, args, keywords))
        instance = self.instance(name, tuple(value.type for value in values) if scope.typed else None)
        if isinstance(instance, Flaw):
            raise instance.passed_on(label)
        if instance.needs.call_depth >= limits.CALL_DEPTH:
            raise Flaw(f"calls go more than {limits.CALL_DEPTH} deep. Merge some functions.")
        scope.needs.names.add(label)
        scope.needs.call_depth = max(scope.needs.call_depth, instance.needs.call_depth + 1)
        scope.needs.drives |= instance.needs.drives
        scope.work += WORK_PER_STEP // 2 + len(values)
        return Call(instance.function.name, values, instance.function.result)

    def _bound(self, node: ast.FunctionDef, args: list[Expr], keywords: dict[str, Expr]) -> list[Expr]:
        names = [each.arg for each in node.args.args]
        rest = names[len(args) :]
        if len(args) > len(names) or list(keywords) != [name for name in rest if name in keywords]:
            raise Flaw(f"{node.name}() takes ({', '.join(names)[:200]}), in that order.")
        defaults = dict(zip(reversed(names), reversed(self.defaults[node.name]), strict=False))
        if missing := [name for name in rest if name not in keywords and name not in defaults]:
            raise Flaw(f"{node.name}() needs a value for {quoted(missing[0])}.")
        return args + [keywords.get(name) or defaults[name] for name in rest]

    def evaluate(self, node: ast.expr) -> Expr:
        self._in_constant = True
        try:
            return fold(expression(Scope(self), node))
        finally:
            self._in_constant = False

    def instance(self, name: str, signature: Signature) -> Instance | Flaw:
        known = self.instances[name]
        if signature not in known:
            if self.closed:
                return Flaw("the program has no such function for these types.")
            if signature is not None and len(known) >= limits.SIGNATURES:
                return Flaw(f"it is called with over {limits.SIGNATURES} mixes of types. Write one for each.")
            self._open.add(name)
            self.depth += _CALL_LEVELS
            piece = self.definitions[name]
            known[signature] = found = attempt(
                lambda: self._check(piece.node, signature, f"f{len(known) or ''}_")
            )
            self.depth -= _CALL_LEVELS
            self._open.remove(name)
            if isinstance(found, Flaw) and isinstance(piece.node, ast.stmt):
                found.line = (found.line or piece.node.lineno) + piece.lines_before
        return known[signature]

    def functions_of(self, name: str) -> set[str]:
        """The names that the tree has for a definition."""
        return {found.function.name for _, found in self._in_use(name)}

    def rechecked(self, node: ast.FunctionDef) -> tuple[Function, ...]:
        """What would take the place of a definition's functions, were this its code."""
        checked = []
        for signature, old in self._in_use(node.name):
            new = self._check(node, signature, old.function.name.removesuffix(node.name)).function
            if new.result is not old.function.result:
                raise Flaw("it returns another type.")
            checked.append(new)
        return tuple(checked)

    def _in_use(self, name: str) -> list[tuple[Signature, Instance]]:
        found = self.instances[name].items()
        return [(types, each) for types, each in found if types is not None and isinstance(each, Instance)]

    def _check(self, node: ast.stmt | Flaw, signature: Signature, prefix: str) -> Instance:
        assert isinstance(node, ast.FunctionDef)
        scope = Scope(self, typed=signature is not None)
        for index, parameter in enumerate(node.args.args):
            scope.parameter(parameter.arg, signature[index] if signature else Type.INT)
        statements = Statements(scope)
        body = statements.body(node.body)
        function = scope.function(prefix + node.name, (Spend(scope.cost), *body), statements.result)
        return Instance(function, scope.needs)


def check_header(node: ast.FunctionDef) -> None:
    check_name(node.name)
    args = node.args
    if node.decorator_list or args.vararg or args.kwarg or args.kwonlyargs or args.posonlyargs:
        raise Flaw("a function has plain parameters and no decorators.")
    if len({check_name(each.arg) for each in args.args}) != len(args.args):
        raise Flaw("two parameters have the same name. Rename one.")
    if len(args.args) > limits.PARAMETERS:
        raise Flaw(f"it has more than {limits.PARAMETERS} parameters. Pass a list.")
