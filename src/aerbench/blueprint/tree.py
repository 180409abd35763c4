"""The typed tree that the checker makes and both back ends read. Nothing else of the source survives."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from typing import ClassVar

LOWEST = -(2**63)
HIGHEST = 2**63 - 1


class Type(Enum):
    INT = "an integer"
    BYTES = "a byte array"
    LIST = "a list of integers"
    TEXTS = "a table of strings"
    NONE = "no value"


@dataclass(frozen=True)
class Int:
    value: int
    type: ClassVar[Type] = Type.INT


@dataclass(frozen=True)
class Text:
    """Like the two tables below, it is only read: the checker copies it wherever it could be changed."""

    value: bytes
    type: ClassVar[Type] = Type.BYTES


@dataclass(frozen=True)
class Table:
    values: tuple[int, ...]
    type: ClassVar[Type] = Type.LIST


@dataclass(frozen=True)
class Texts:
    values: tuple[bytes, ...]
    type: ClassVar[Type] = Type.TEXTS


@dataclass(frozen=True)
class Var:
    name: str
    """Validated and prefixed, so it is safe in Python and in C."""
    type: Type
    shared: bool = False
    """A field or an input, as against a local."""


@dataclass(frozen=True)
class Op:
    """An operator, or the function of this name in both runtimes. Arguments go from left to right."""

    name: str
    args: tuple[Expr, ...]
    type: Type = Type.INT


@dataclass(frozen=True)
class Call:
    function: str
    args: tuple[Expr, ...]
    type: Type


@dataclass(frozen=True)
class Compare:
    """A chain of comparisons of integers, with one operand more than it has operators."""

    operators: tuple[str, ...]
    operands: tuple[Expr, ...]
    type: ClassVar[Type] = Type.INT


@dataclass(frozen=True)
class Logic:
    operator: str
    operands: tuple[Expr, ...]
    type: Type


@dataclass(frozen=True)
class Choice:
    test: Expr
    yes: Expr
    no: Expr
    type: Type


@dataclass(frozen=True)
class Each:
    """The head of a loop. A `range` as the source is counted through, not made."""

    item: Var
    source: Expr
    index: Var | None = None
    first_index: int = 0


@dataclass(frozen=True)
class Gather:
    """A comprehension. Its source is a copy, paid for in advance, so it has no steps of its own."""

    each: Each
    test: Expr
    element: Expr
    type: ClassVar[Type] = Type.LIST


Expr = Int | Text | Table | Texts | Var | Op | Call | Compare | Logic | Choice | Gather


@dataclass(frozen=True)
class Assign:
    target: Var
    value: Expr


@dataclass(frozen=True)
class SetItem:
    """Its parts are in the order in which they are evaluated."""

    value: Expr
    array: Expr
    index: Expr


@dataclass(frozen=True)
class Do:
    value: Expr


@dataclass(frozen=True)
class Branch:
    test: Expr
    body: Block


@dataclass(frozen=True)
class If:
    branches: tuple[Branch, ...]
    otherwise: Block = ()


@dataclass(frozen=True)
class While:
    test: Expr
    body: Block


@dataclass(frozen=True)
class For:
    each: Each
    body: Block


@dataclass(frozen=True)
class Jump:
    keyword: str


@dataclass(frozen=True)
class Return:
    value: Expr | None = None


@dataclass(frozen=True)
class Spend:
    steps: int


Stmt = Assign | SetItem | Do | If | While | For | Jump | Return | Spend
Block = tuple[Stmt, ...]
Node = Expr | Stmt | Each | Branch


@dataclass(frozen=True)
class Function:
    name: str
    parameters: tuple[Var, ...]
    body: Block
    result: Type = Type.NONE
    variables: tuple[Var, ...] = ()
    unsure: tuple[Var, ...] = ()
    """The variables that might be read before they are assigned. They start at 0 or empty."""


@dataclass(frozen=True)
class Entry:
    """A rule, or one direction of a field's codec. Its caller pays `cost` steps for it."""

    label: str
    function: Function
    cost: int
    items: int = 1


@dataclass(frozen=True)
class Shared:
    """A field or an input, under the name that the blueprint gives it."""

    name: str
    var: Var
    start: int = 0
    count: int = 0


@dataclass(frozen=True)
class Unit:
    """A whole checked blueprint."""

    shared: tuple[Shared, ...]
    rules: tuple[Entry, ...]
    loaders: tuple[Entry, ...]
    storers: tuple[Entry, ...]
    functions: tuple[Function, ...]
    """All of them, the entries' included."""
    main: Function | None


def children(node: Node) -> list[Node]:
    found: list[Node] = []
    for name in _PARTS[type(node)]:
        if type(part := getattr(node, name)) in _PARTS:
            found.append(part)
        elif type(part) is tuple and part and type(part[0]) in _PARTS:
            found += part
    return found


def levels(block: Block) -> Iterator[list[Node]]:
    level: list[Node] = list(block)
    while level:
        yield level
        level = [child for node in level for child in children(node)]


def walk(block: Block) -> Iterator[Node]:
    return (node for level in levels(block) for node in level)


_PARTS: dict[type, tuple[str, ...]] = {
    kind: () if kind in (Int, Var, Text, Table, Texts) else kind.__match_args__ for kind in Node.__args__
}
"""The attributes that may hold a node, or a tuple of nothing but nodes."""
