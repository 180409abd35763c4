"""What the checker knows while it is inside one function, rule or codec."""

import ast
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Protocol

from aerbench.blueprint import limits
from aerbench.blueprint.errors import Flaw, quoted
from aerbench.blueprint.source import TOO_DEEP, check_name
from aerbench.blueprint.tree import Block, Expr, Function, Op, Table, Text, Type, Var, levels

WORK_PER_STEP = 8
"""A step pays for this many operators, names and literals."""

ARRAYS = (Type.BYTES, Type.LIST)
VALUES = (Type.INT, *ARRAYS)


@dataclass
class Needs:
    """What a piece of code stands on."""

    names: set[str] = field(default_factory=set)
    """The labels of the fields, functions and constants that it mentions."""
    call_depth: int = 0
    drives: bool = False
    """Whether it reaches `load`, `store` or `apply`."""


class Surroundings(Protocol):
    """The names outside a scope."""

    depth: int

    def shared(self, scope: "Scope", name: str) -> Var | None: ...

    def constant(self, scope: "Scope", name: str) -> Expr | None: ...

    def call(self, scope: "Scope", name: str, args: list[Expr], keywords: dict[str, Expr]) -> Expr | None: ...

    def applier(self, command: bytes) -> str: ...


class Scope:
    def __init__(self, outside: Surroundings, *, typed: bool = True) -> None:
        self.outside = outside
        self.typed = typed
        """False for a function that nothing calls, whose parameters have no types to check."""
        self.needs = Needs()
        self.names: dict[str, Var] = {}
        self.parameters: list[Var] = []
        self.variables: list[Var] = []
        self.unsure: list[Var] = []
        self.declared_global: set[str] = set()
        self.work = 0
        self.blocks = 0
        self.loops = 0
        self.depth = 0

    def parameter(self, name: str, kind: Type) -> Var:
        self.names[name] = Var(f"v_{check_name(name)}", kind)
        self.parameters.append(self.names[name])
        return self.names[name]

    def temporary(self, kind: Type) -> Var:
        self.variables.append(Var(f"t{len(self.variables)}", kind))
        return self.variables[-1]

    def read(self, name: str) -> Expr:
        found = self.names.get(name) or self.outside.shared(self, name) or self.outside.constant(self, name)
        if found is None:
            hint = f"Write {name.title()}." if name in ("true", "false") else "Check its spelling."
            raise Flaw(
                f"{quoted(name)} is not a field, an input, a constant or a local assigned above. {hint}"
            )
        return found

    def target(self, name: str, kind: Type) -> Var:
        var = self.names.get(name) or self.outside.shared(self, name) or self._new_local(name, kind)
        if self.typed and var.type is not kind:
            raise Flaw(
                f"{quoted(name)} holds {var.type.value}, and can't take {kind.value}. Use another name."
            )
        return var

    def _new_local(self, name: str, kind: Type) -> Var:
        if name in self.declared_global or self.outside.constant(self, name) is not None:
            raise Flaw(
                f"{quoted(name)} can't be assigned. For state that lasts, declare a field with no offset."
            )
        var = self.names[name] = Var(f"v_{check_name(name)}", kind)
        self.variables.append(var)
        if self.blocks:
            self.unsure.append(var)
        return var

    def require(self, value: Expr, *kinds: Type, what: str = "here") -> Expr:
        if self.typed and value.type not in kinds:
            wanted = " or ".join(kind.value for kind in kinds)
            raise Flaw(
                f"{wanted} is needed {what}, not {value.type.value}.{_CONVERSIONS.get(value.type, '')}"
            )
        return value

    def integer(self, value: Expr) -> Expr:
        return self.require(value, Type.INT)

    def changeable(self, value: Expr, *, resized: bool = False) -> Expr:
        if is_literal(self.require(value, *ARRAYS)):
            raise Flaw("a constant can't be changed. Assign it to a local first, which copies it.")
        if resized and isinstance(value, Var) and value.shared and value.type is Type.LIST:
            raise Flaw(
                "a field's `count` is fixed. Assign to its items, and keep a position in another field."
            )
        return value

    def nested(self, node: ast.expr | ast.stmt) -> "_Level":
        return _Level(self, node.lineno)

    @contextmanager
    def loop(self) -> Iterator[None]:
        if self.loops >= limits.LOOP_DEPTH:
            raise Flaw(f"loops are nested more than {limits.LOOP_DEPTH} deep. Move some into a function.")
        self.loops += 1
        yield
        self.loops -= 1

    def take_work(self, since: int) -> int:
        """Takes what was added after `work` was `since`, for code that pays its own way."""
        added, self.work = self.work - since, since
        return added

    @property
    def cost(self) -> int:
        """The steps for one pass through the code that doesn't pay its own way."""
        return steps_for(self.work + sum(1 if var.type is Type.INT else WORK_PER_STEP for var in self.unsure))

    def function(self, name: str, body: Block, result: Type = Type.NONE) -> Function:
        if sum(1 for _ in levels(body)) > limits.TREE_DEPTH:
            raise Flaw(TOO_DEEP)
        return Function(name, tuple(self.parameters), body, result, tuple(self.variables), tuple(self.unsure))


@dataclass
class _Level:
    """One level of nesting. It bounds the checker's recursion, and gives a flaw its line."""

    scope: Scope
    line: int

    def __enter__(self) -> None:
        scope = self.scope
        if scope.depth >= limits.NESTING or scope.outside.depth >= limits.NESTING_THROUGH_CALLS:
            raise Flaw(TOO_DEEP, self.line)
        scope.depth += 1
        scope.outside.depth += 1
        scope.work += 1

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self.scope.depth -= 1
        self.scope.outside.depth -= 1
        if isinstance(error, Flaw) and error.line is None:
            error.line = self.line


_CONVERSIONS = {
    Type.INT: " str(n) gives an integer's digits, and bytes([n]) gives it as a byte.",
    Type.BYTES: ' data[i] and ord("A") give a byte as an integer, and int(text) reads digits.',
    Type.LIST: " items[i] gives one item, and bytes(items) gives a byte array.",
    Type.TEXTS: " Such a table can only be indexed, or used with len() and `in`.",
    Type.NONE: " Return a value from the function.",
}


def steps_for(work: int) -> int:
    return 1 + work // WORK_PER_STEP


def is_literal(value: Expr) -> bool:
    return isinstance(value, Text | Table) or (isinstance(value, Op) and value.name == "pick")


def owned(value: Expr) -> Expr:
    """The value, safe to keep and change."""
    return Op("copy", (value,), value.type) if is_literal(value) else value


def truth(value: Expr) -> Expr:
    return Op("len", (value,)) if value.type in ARRAYS else value


def balanced(values: Sequence[Expr], combine: Callable[[Expr, Expr], Expr]) -> Expr:
    """Folds with an associative operation, into a tree that stays shallow."""
    if len(values) == 1:
        return values[0]
    middle = (len(values) + 1) // 2
    return combine(balanced(values[:middle], combine), balanced(values[middle:], combine))
