"""The Python back end. Nothing of the source appears in its text but prefixed names and literals."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from aerbench.blueprint import tree
from aerbench.blueprint.pruning import pruned
from aerbench.blueprint.runtime import UNPAID_COMPARISON
from aerbench.blueprint.tree import HIGHEST, LOWEST, Block, Expr, Type

_DEFINITION = re.compile(r"^def (\w+).*\n(?: .*\n|\n)*", re.MULTILINE)
_RENAMED = {"list": "make_list", "range": "count_up"}
_EMPTY = {Type.INT: "0", Type.BYTES: "Bytes()", Type.LIST: "[]"}
_MODULAR = ("+", "-", "*", "&", "|", "^")
"""The low 64 bits of their results depend on the low 64 bits of their operands alone."""
_LOOSE_LIMIT = 2**130
_SHORT_LITERAL = 40


@dataclass(frozen=True)
class _Code:
    """An expression. An integer's value is within the bounds, and is right in its low 64 bits."""

    text: str
    low: int = LOWEST
    high: int = HIGHEST
    atom: bool = True

    @property
    def operand(self) -> str:
        return self.text if self.atom else f"({self.text})"

    @property
    def wrapped(self) -> "_Code":
        return self if self.low >= LOWEST and self.high <= HIGHEST else _Code(f"wrap({self.text})")


@cache
def runtime_text() -> str:
    package = files(__package__)
    text = "\n\n".join(package.joinpath(name).read_text("utf-8") for name in ("runtime.py", "runtime_io.py"))
    return "".join(line for line in text.splitlines(keepends=True) if not line.startswith("from "))


def stand_alone_text(program: str, main: tree.Function) -> str:
    program += f'\n\nif __name__ == "__main__":\n    reset()\n    start({main.name})\n'
    return f"{pruned(runtime_text(), _DEFINITION, program).rstrip()}\n\n\n{program}"


def program_text(unit: tree.Unit) -> str:
    """The unit's functions, and a `reset` that gives each field and input its start."""
    writer = _Writer()
    functions = [writer.function(function) for function in unit.functions]
    starts = [f"    {each.var.name} = {_start(each)}" for each in unit.shared]
    names = _global({each.var.name for each in unit.shared})
    reset = "\n".join(["def reset():", *names, *(starts or ["    pass"])])
    literals = "\n".join(f"{name} = {text}" for name, text in writer.literals.values())
    return "\n\n\n".join(filter(None, [literals, reset, *functions])) + "\n"


def patch_text(functions: Sequence[tree.Function]) -> str:
    """Functions that take the place of some of a program's."""
    writer = _Writer("PATCHED")
    texts = [writer.function(function) for function in functions]
    return "\n".join([*(f"{name} = {text}" for name, text in writer.literals.values()), *texts])


def _start(shared: tree.Shared) -> str:
    if shared.var.type is Type.BYTES:
        return "Bytes()"
    return f"[{shared.start}] * {shared.count}" if shared.count else str(shared.start)


def _global(names: set[str]) -> list[str]:
    return [f"    global {', '.join(sorted(names))}"] if names else []


class _Writer:
    def __init__(self, prefix: str = "LITERAL") -> None:
        self.prefix = prefix
        self.literals: dict[int, tuple[str, str]] = {}
        """By identity, so that a long constant is written once, however often it is used."""
        self.assigned: set[str] = set()

    def function(self, function: tree.Function) -> str:
        self.assigned = set()
        starts = [f"    {var.name} = {_EMPTY[var.type]}" for var in function.unsure]
        body = self.block(function.body)
        head = f"def {function.name}({', '.join(each.name for each in function.parameters)}):"
        return "\n".join([head, *_global(self.assigned), *starts, *body])

    def block(self, block: Block) -> list[str]:
        return [f"    {line}" for statement in block for line in self.statement(statement)] or ["    pass"]

    def statement(self, node: tree.Stmt) -> list[str]:
        match node:
            case tree.Assign(target, value):
                return [f"{self.target(target)} = {self.value(value)}"]
            case tree.SetItem(value, array, index):
                item = f"{self.loose(value).operand} & 255" if array.type is Type.BYTES else self.value(value)
                return [f"{self.operand(array)}[{self.value(index)}] = {item}"]
            case tree.Do(
                tree.Op(
                    "poke", (tree.Var(data), tree.Int(at), tree.Int(1), _, tree.Int(0), tree.Int(8), value)
                )
            ):
                return [
                    f"byte = {self.loose(value).operand} & 255",
                    f"{data}[{at}] = byte if len({data}) > {at} else too_short()",
                ]
            case tree.Do(value):
                return [self.value(value)]
            case tree.If():
                return self.branches(node)
            case tree.While(test, body):
                return [f"while {self.value(test)}:", *self.block(body)]
            case tree.For(each, body):
                return [f"{self.head(each)}:", *self.block(body)]
            case tree.Jump(keyword):
                return [keyword]
            case tree.Return(result):
                return [f"return {self.value(result)}" if result else "return"]
            case tree.Spend(steps):
                self.assigned.add("steps")
                return [f"if (steps := steps - {steps}) < 0: raise Trap(OUT_OF_STEPS)"]

    def branches(self, node: tree.If) -> list[str]:
        lines: list[str] = []
        for branch in node.branches:
            lines += [f"{'elif' if lines else 'if'} {self.value(branch.test)}:", *self.block(branch.body)]
        return [*lines, "else:", *self.block(node.otherwise)] if node.otherwise else lines

    def target(self, var: tree.Var) -> str:
        if var.shared:
            self.assigned.add(var.name)
        return var.name

    def head(self, each: tree.Each) -> str:
        match each.source:
            case tree.Op("range", (start, stop, tree.Int(1))):
                source = f"range({self.values((start, stop))})"
            case tree.Op("range", bounds):
                source = f"span({self.values(bounds)})"
            case array:
                source = self.operand(array)
        if each.index is None:
            return f"for {self.target(each.item)} in {source}"
        pair = f"{self.target(each.index)}, {self.target(each.item)}"
        return f"for {pair} in enumerate({source}, {each.first_index})"

    def value(self, node: Expr) -> str:
        return self.loose(node).wrapped.text

    def operand(self, node: Expr) -> str:
        return self.loose(node).wrapped.operand

    def values(self, nodes: tuple[Expr, ...]) -> str:
        return ", ".join([self.loose(node).wrapped.text for node in nodes])

    def loose(self, node: Expr) -> _Code:
        """The expression, perhaps not yet wrapped to 64 bits."""
        match node:
            case tree.Var(name):
                return _Code(name)
            case tree.Int(value):
                return _Code(str(int(value)), value, value, atom=value >= 0)
            case tree.Text() | tree.Table() | tree.Texts():
                return _Code(self.literal(node))
            case tree.Op():
                return self.operation(node)
            case tree.Call(function, args):
                return _Code(f"{function}({self.values(args)})")
            case tree.Compare(operators, (first, *rest)):
                links = [f" {sign} {self.operand(each)}" for sign, each in zip(operators, rest, strict=True)]
                return _Code(self.operand(first) + "".join(links), 0, 1, atom=False)
            case tree.Logic(word, operands):
                return _Code(f" {word} ".join([self.operand(each) for each in operands]), atom=False)
            case tree.Choice(test, yes, no):
                return _Code(
                    f"{self.operand(yes)} if {self.operand(test)} else {self.operand(no)}", atom=False
                )
        assert isinstance(node, tree.Gather)
        only = "" if node.test == tree.Int(1) else f" if {self.operand(node.test)}"
        return _Code(f"[{self.value(node.element)} {self.head(node.each)}{only}]")

    def literal(self, node: tree.Text | tree.Table | tree.Texts) -> str:
        if isinstance(node, tree.Text):
            return self.text(node.value)
        if isinstance(node, tree.Table):
            return self.named(node.values, lambda: repr(list(node.values)))
        return self.named(node.values, lambda: f"({', '.join(map(self.text, node.values))},)")

    def text(self, value: bytes) -> str:
        return repr(value) if len(value) <= _SHORT_LITERAL else self.named(value, lambda: repr(value))

    def named(self, value: object, write: Callable[[], str]) -> str:
        if id(value) not in self.literals:
            text = write()
            self.literals[id(value)] = f"{self.prefix}_{len(self.literals)}", text
        return self.literals[id(value)][0]

    def operation(self, node: tree.Op) -> _Code:
        match node.name, node.args:
            case name, (left, right) if name in _MODULAR:
                return _modular(name, self.loose(left), self.loose(right))
            case "<<", (left, right):
                return _shift_left(self.loose(left), self.loose(right).wrapped)
            case "//" | "%" | ">>" as name, (left, right):
                return _division(name, self.loose(left).wrapped, self.loose(right).wrapped)
            case "item" | "pick", (array, index):
                bounds = (0, 255) if array.type is Type.BYTES else (LOWEST, HIGHEST)
                return _Code(f"{self.operand(array)}[{self.value(index)}]", *bounds)
            case "same", (left, tree.Text(text) as right) if len(text) < UNPAID_COMPARISON:
                return _Code(f"{self.operand(left)} == {self.operand(right)}", 0, 1, atom=False)
            case "peek", (
                tree.Var(data),
                tree.Int(at),
                tree.Int(1),
                _,
                tree.Int(0),
                tree.Int(8),
                tree.Int(0),
            ):
                return _Code(f"{data}[{at}] if len({data}) > {at} else too_short()", 0, 255, atom=False)
            case "not", (value,):
                return _Code(f"not {self.operand(value)}", 0, 1, atom=False)
            case "len", args:
                return _Code(f"len({self.values(args)})", 0, 2**32)
            case "abs", args:
                return _Code(f"abs({self.values(args)})", 0, -LOWEST)
        return _Code(f"{_RENAMED.get(node.name, node.name)}({self.values(node.args)})")


def _modular(name: str, left: _Code, right: _Code) -> _Code:
    low, high = _bounds(name, left, right)
    code = _Code(f"{left.operand} {name} {right.operand}", low, high, atom=False)
    return code.wrapped if max(-low, high) > _LOOSE_LIMIT else code


def _bounds(name: str, left: _Code, right: _Code) -> tuple[int, int]:
    if name == "+":
        return left.low + right.low, left.high + right.high
    if name == "-":
        return left.low - right.high, left.high - right.low
    if name == "*":
        corners = [a * b for a in (left.low, left.high) for b in (right.low, right.high)]
        return min(corners), max(corners)
    if name == "&" and (masks := [each.high for each in (left, right) if each.low >= 0]):
        return 0, min(masks)
    bits = max(left.high, right.high, -1 - left.low, -1 - right.low).bit_length()
    return 0 if min(left.low, right.low) >= 0 else -(1 << bits), (1 << bits) - 1


def _shift_left(left: _Code, by: _Code) -> _Code:
    if by.low < 0 or by.high >= 64:
        return _Code(f"shift_left({left.text}, {by.text})")
    low, high = min(left.low << by.high, 0), max(left.high << by.high, 0)
    code = _Code(f"{left.operand} << {by.operand}", low, high, atom=False)
    return code.wrapped if max(-low, high) > _LOOSE_LIMIT else code


def _division(name: str, left: _Code, right: _Code) -> _Code:
    if name == "%":
        low, high = min(right.low, 0), max(right.high, 0)
    elif name == ">>" or right.low >= 0:
        low, high = min(left.low, 0), max(left.high, 0)
    else:
        low, high = LOWEST, -LOWEST
    return _Code(f"{left.operand} {name} {right.operand}", low, high, atom=False)
