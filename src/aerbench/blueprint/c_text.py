"""The C back end.

C leaves the order of operands open, so whatever can fault, change state or be changed by a call is first put
in a temporary of its own. No name of a rule or field is in a string, so none survives stripping.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from importlib.resources import files

from aerbench.blueprint import tree
from aerbench.blueprint.errors import BlueprintError
from aerbench.blueprint.pruning import pruned
from aerbench.blueprint.runtime import wrap
from aerbench.blueprint.tree import Block, Expr, Function, Type, Unit

_RUNTIME_FILES = ("runtime.c", "runtime_arrays.c", "runtime_numbers.c", "runtime_io.c")
_DEFINITION = re.compile(r"^(?:/\*.*\n)?RUNTIME [^(]*?(\w+)\(.*\n(?:[ }].*\n)*\n*", re.MULTILINE)
_TYPES = {Type.INT: "Int ", Type.BYTES: "Array *", Type.LIST: "Array *", Type.NONE: "void "}
_EMPTY = {Type.INT: "0", Type.BYTES: "new_array(1, 0, 0)", Type.LIST: "new_array(8, 0, 1)"}
_PURE = {
    "+": "ADD({}, {})",
    "-": "SUBTRACT({}, {})",
    "*": "MULTIPLY({}, {})",
    "&": "({} & {})",
    "|": "({} | {})",
    "^": "({} ^ {})",
    "not": "({} == 0)",
}
_RENAMED = {"//": "divide", "%": "modulo", "<<": "shift_left", ">>": "shift_right", "range": "count_up"}


def c_text(unit: Unit, main: Function, constants: Sequence[int] | None) -> str:
    writer = _Writer(unit)
    table = writer.constants if constants is None else [wrap(each) for each in constants]
    if len(table) != len(writer.constants):
        raise BlueprintError(
            f"the rules have {len(writer.constants)} constants, but {len(table)} were given."
        )
    status = f"{main.name}()" if main.result is Type.INT else f"({main.name}(), 0)"
    lines = [
        "/* Not static and not const, so that the compiler can't fold these into the code. */",
        f"Int rule_constants[] = {{{', '.join(map(_number, [*table, 0]))}}};",
        *writer.literals,
        *(f"INTERNAL {_declaration(each.var)};" for each in unit.shared),
        *(f"{_header(function)};" for function in unit.functions),
        *writer.lines,
        "\nint main(int argc, char **argv) {",
        "    begin(argc, argv);",
        *(f"    {each.var.name} = {_start(each)};" for each in unit.shared),
        f"    return (int)({status} & 255);",
        "}\n",
    ]
    program = "\n".join(lines)
    return f"{pruned(_runtime(), _DEFINITION, program)}\n{program}"


def rule_constants(unit: Unit) -> dict[str, tuple[int, ...]]:
    """By the name of each function, in the order of the table."""
    return _Writer(unit).by_function


@cache
def _runtime() -> str:
    return "\n".join(files(__package__).joinpath(name).read_text("utf-8") for name in _RUNTIME_FILES)


def _number(value: int) -> str:
    return "INT64_MIN" if value == tree.LOWEST else str(int(value))


def _declaration(var: tree.Var) -> str:
    return _TYPES[var.type] + var.name


def _header(function: Function) -> str:
    parameters = ", ".join(f"{_declaration(each)} MAYBE_UNUSED" for each in function.parameters)
    return f"INTERNAL {_TYPES[function.result]}{function.name}({parameters or 'void'})"


def _start(shared: tree.Shared) -> str:
    if shared.count:
        return f"filled({shared.count}, {_number(shared.start)})"
    return _number(shared.start) if shared.var.type is Type.INT else _EMPTY[Type.BYTES]


def _text(value: bytes) -> str:
    """An array's initialiser. C99 only promises strings of 4095 characters."""
    if len(value) > 4000:
        items = f"(unsigned char[]){{{', '.join(map(str, value))}}}"
    else:
        items = (
            '"' + "".join(chr(b) if 32 <= b < 127 and b not in b'"\\?' else f"\\{b:03o}" for b in value) + '"'
        )
    return f"{{{items}, {len(value)}, 0, 1, 0}}"


class _Writer:
    def __init__(self, unit: Unit) -> None:
        self.lines: list[str] = []
        self.literals: list[str] = []
        self.constants: list[int] = []
        self.by_function: dict[str, tuple[int, ...]] = {}
        self._names: dict[tuple[int, bool], str] = {}
        self._indent = 0
        self._temporaries = 0
        rules = {entry.function.name for entry in unit.rules}
        for function in unit.functions:
            self._in_rule = function.name in rules
            first = len(self.constants)
            self._function(function)
            self.by_function[function.name] = tuple(self.constants[first:])

    def _line(self, text: str) -> None:
        self.lines.append("    " * self._indent + text)

    @contextmanager
    def _braces(self, head: str, tail: str = "") -> Iterator[None]:
        self._line(head + " {")
        self._indent += 1
        yield
        self._indent -= 1
        self._line("}" + tail)

    def _fresh(self) -> str:
        self._temporaries += 1
        return f"e{self._temporaries}"

    def _hold(self, kind: Type, text: str) -> str:
        name = self._fresh()
        self._line(f"{_TYPES[kind]}{name} = {text};")
        return name

    def _function(self, function: Function) -> None:
        self._temporaries = 0
        unsure = set(function.unsure)
        with self._braces(f"\n{_header(function)}"):
            for var in function.variables:
                self._line(f"{_declaration(var)} MAYBE_UNUSED = {_EMPTY[var.type] if var in unsure else 0};")
            self._block(function.body)

    def _block(self, block: Block) -> None:
        for statement in block:
            self._statement(statement)

    def _statement(self, node: tree.Stmt) -> None:
        match node:
            case tree.Assign(target, value):
                self._line(f"{target.name} = {self._value(value)};")
            case tree.SetItem(value, array, index):
                self._line(f"set_item({self._values((value, array, index))});")
            case tree.Do(value):
                self._line(f"(void){self._invocation(value)};")
            case tree.If():
                self._if(node)
            case tree.While(test, body):
                with self._braces("for (;;)"):
                    self._line(f"if ({self._value(test)} == 0) break;")
                    self._block(body)
            case tree.For(each, body):
                with self._each(each):
                    self._block(body)
            case tree.Jump(keyword):
                self._line(f"{keyword};")
            case tree.Return(tree.Int(fired)) if self._in_rule:
                self._line(f"return {fired};")
            case tree.Return(result):
                self._line(f"return {self._value(result)};" if result else "return;")
            case tree.Spend(steps):
                self._line(f"spend({steps});")

    def _if(self, node: tree.If) -> None:
        """A test may need statements before it, so a chain jumps to its end where it would nest."""
        end = self._fresh() if len(node.branches) > 1 or node.otherwise else None
        for branch in node.branches:
            with self._braces(f"if ({self._value(branch.test)} != 0)"):
                self._block(branch.body)
                if end:
                    self._line(f"goto {end};")
        self._block(node.otherwise)
        if end:
            self._line(f"{end}:;")

    @contextmanager
    def _each(self, each: tree.Each) -> Iterator[None]:
        at = self._fresh()
        if isinstance(each.source, tree.Op) and each.source.name == "range":
            start, stop, step = [self._hold(Type.INT, self._value(bound)) for bound in each.source.args]
            count = self._hold(Type.INT, f"span({start}, {stop}, {step})")
            item = f"ADD({start}, MULTIPLY({at}, {step}))"
        else:
            array = self._hold(each.source.type, self._value(each.source))
            count, item = f"{array}->length", f"rt_item({array}, {at})"
        with self._braces(f"for (Int {at} = 0; {at} < {count}; {at}++)"):
            if each.index:
                self._line(f"{each.index.name} = {at} + {each.first_index};")
            self._line(f"{each.item.name} = {item};")
            yield

    def _values(self, nodes: tuple[Expr, ...]) -> str:
        return ", ".join([self._value(node) for node in nodes])

    def _value(self, node: Expr) -> str:
        """Writes the statements that `node` needs, and gives an expression that has no effects."""
        match node:
            case tree.Var(name, kind, shared):
                return self._hold(kind, name) if shared else name
            case tree.Int(value):
                return self._constant(value)
            case tree.Text() | tree.Table() | tree.Texts():
                return self._literal(node)
            case tree.Op(name, args) if name in _PURE:
                return self._hold(Type.INT, _PURE[name].format(*[self._named(each) for each in args]))
            case tree.Compare():
                return self._compare(node)
            case tree.Logic():
                return self._logic(node)
            case tree.Choice():
                return self._choice(node)
            case tree.Gather():
                return self._gather(node)
        return self._hold(node.type, self._invocation(node))

    def _named(self, node: Expr) -> str:
        """A temporary even for a literal or a local, of which C would warn in `x == x` and the like."""
        text = self._value(node)
        plain = isinstance(node, tree.Int) or (isinstance(node, tree.Var) and not node.shared)
        return self._hold(node.type, text) if plain else text

    def _invocation(self, node: Expr) -> str:
        match node:
            case tree.Call(function, args):
                return f"{function}({self._values(args)})"
            case tree.Op("list" | "join" as name, args):
                return f"rt_{name}({len(args)}, ({_TYPES[args[0].type]}[]){{{self._values(args)}}})"
            case tree.Op("prepaid", (source, tree.Int(cost))):
                return f"rt_prepaid({self._value(source)}, {cost})"
            case tree.Op(name, args) if name not in _PURE:
                return f"rt_{_RENAMED.get(name, name)}({self._values(args)})"
        return self._value(node)

    def _constant(self, value: int) -> str:
        if not self._in_rule:
            return _number(value)
        self.constants.append(value)
        return f"rule_constants[{len(self.constants) - 1}]"

    def _literal(self, node: tree.Text | tree.Table | tree.Texts) -> str:
        key = id(node), self._in_rule
        if key not in self._names:
            name = self._names[key] = f"literal_{len(self._names)}"
            self.literals.append(f"static Array {name}[] = {{{self._initialiser(node)}}};")
        return self._names[key]

    def _initialiser(self, node: tree.Text | tree.Table | tree.Texts) -> str:
        if isinstance(node, tree.Text):
            return _text(node.value)
        if isinstance(node, tree.Texts):
            return ", ".join([f"{{0, {len(node.values)}, 0, 0, 0}}", *map(_text, node.values)])
        items = f"(Int[]){{{', '.join(map(_number, [*node.values, 0]))}}}"
        if self._in_rule:
            items = f"rule_constants + {len(self.constants)}"
            self.constants += node.values
        return f"{{{items}, {len(node.values)}, 0, 8, 1}}"

    def _compare(self, node: tree.Compare) -> str:
        left = self._named(node.operands[0])
        if len(node.operators) == 1:
            return self._hold(Type.INT, f"{left} {node.operators[0]} {self._named(node.operands[1])}")
        result = self._hold(Type.INT, "0")
        with self._braces("do", " while (0);"):
            for operator, operand in zip(node.operators, node.operands[1:], strict=True):
                right = self._named(operand)
                self._line(f"if (!({left} {operator} {right})) break;")
                left = right
            self._line(f"{result} = 1;")
        return result

    def _logic(self, node: tree.Logic) -> str:
        result = self._hold(node.type, self._value(node.operands[0]))
        truth = result if node.type is Type.INT else f"{result}->length"
        for operand in node.operands[1:]:
            with self._braces(f"if ({truth} {'!=' if node.operator == 'and' else '=='} 0)"):
                self._line(f"{result} = {self._value(operand)};")
        return result

    def _choice(self, node: tree.Choice) -> str:
        result = self._hold(node.type, "0")
        with self._braces(f"if ({self._value(node.test)} != 0)"):
            self._line(f"{result} = {self._value(node.yes)};")
        with self._braces("else"):
            self._line(f"{result} = {self._value(node.no)};")
        return result

    def _gather(self, node: tree.Gather) -> str:
        result = self._hold(Type.LIST, _EMPTY[Type.LIST])
        with self._each(node.each):
            self._line(f"if ({self._value(node.test)} == 0) continue;")
            self._line(f"push({result}, {self._value(node.element)});")
        return result
