"""Runs code on unknown values. Every path is followed at once, each statement under the condition that reaches it.

It takes integers, arrays of fixed length, inputs and loops over a known range. At anything else it gives up.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from aerbench.blueprint import tree
from aerbench.blueprint.proofs.arithmetic import calculated, compared, extended
from aerbench.blueprint.proofs.terms import FALSE, TRUE, ZERO, GaveUp, Term, Terms, known, word
from aerbench.blueprint.proofs.values import Array, Items, OneOf, Value
from aerbench.blueprint.tree import Expr, Function, Type

_MOST_PASSES = 256


Printed = tuple[Term, tuple[Term | bytes, ...]]
"""When a line is printed, and its parts: text, and numbers after their formats."""


@dataclass
class _Frame:
    live: Term
    """When the statement in hand is reached."""
    locals: dict[str, Value] = field(default_factory=dict)
    result: Term = ZERO


class Execution:
    def __init__(
        self, terms: Terms, functions: Mapping[str, Function], first: Callable[[str], Value]
    ) -> None:
        """`first` gives a field or input its value, when it is first needed."""
        self.shared: dict[str, Value] = {}
        self.printed: list[Printed] = []
        self.fault = FALSE
        self.raw: list[Term] = []
        """Stands for the file: a codec takes what it loads from the front, and adds what it stores."""
        self._terms = terms
        self._functions = functions
        self._first = first
        self._frame = _Frame(TRUE)

    def __getitem__(self, name: str) -> Value:
        if name not in self.shared:
            value = self._first(name)
            self.shared[name] = Items(value.items) if isinstance(value, Items) else value
        return self.shared[name]

    def call(self, name: str, args: Sequence[Value] = (), when: Term = TRUE) -> Term:
        function, outer = self._functions[name], self._frame
        if function.result not in (Type.INT, Type.NONE):
            raise GaveUp("a function returns an array")
        frame = self._frame = _Frame(self._terms.both(outer.live, when))
        frame.locals.update(zip((each.name for each in function.parameters), args, strict=True))
        frame.locals.update((var.name, ZERO) for var in function.unsure if var.type is Type.INT)
        self._block(function.body)
        self._frame = outer
        return frame.result

    @contextmanager
    def _only(self, when: Term) -> Iterator[None]:
        before = self._frame.live
        self._frame.live = inside = self._terms.both(before, when)
        yield
        skipped = self._terms.both(before, self._terms.negated(when))
        self._frame.live = (
            before if self._frame.live == inside else self._terms.either(self._frame.live, skipped)
        )

    def _faults(self, when: Term) -> None:
        self.fault = self._terms.either(self.fault, self._terms.both(self._frame.live, when))

    def _block(self, block: tree.Block) -> None:
        for statement in block:
            if self._frame.live != FALSE:
                self._statement(statement)

    def _statement(self, node: tree.Stmt) -> None:
        terms, frame = self._terms, self._frame
        match node:
            case tree.Spend():
                pass
            case tree.Assign(target, value):
                self._assign(target, self._value(value))
            case tree.If(branches, otherwise):
                test = terms.truth(self._integer(branches[0].test))
                with self._only(test):
                    self._block(branches[0].body)
                with self._only(terms.negated(test)):
                    self._block((tree.If(branches[1:], otherwise),) if branches[1:] else otherwise)
            case tree.Return(result):
                frame.result = (
                    terms.choice(frame.live, self._integer(result), frame.result) if result else ZERO
                )
                frame.live = FALSE
            case tree.Do(value):
                self._value(value)
            case tree.SetItem(value, array, index) if array.type is Type.LIST:
                new, held = self._integer(value), self._array(array)
                assert isinstance(held, Items)
                held.put(terms, self._place(held, self._integer(index)), new, frame.live)
            case tree.For(tree.Each(item, tree.Op("range", bounds), None), body):
                for number in self._passes(bounds):
                    self._assign(item, word(number))
                    self._block(body)
            case _:
                raise GaveUp(f"the solver isn't taught `{type(node).__name__.lower()}`")

    def _passes(self, bounds: Sequence[Expr]) -> range:
        start, stop, step = (known(self._integer(bound)) for bound in bounds)
        if start is None or stop is None or not step or range(start, stop, step)[_MOST_PASSES:]:
            raise GaveUp("a loop has no small known range")
        return range(start, stop, step)

    def _assign(self, var: tree.Var, value: Value) -> None:
        place = self.shared if var.shared else self._frame.locals
        old = self[var.name] if var.shared and self._frame.live != TRUE else place.get(var.name)
        if not isinstance(value, str):
            if var.shared or old not in (None, value):
                raise GaveUp("an array is replaced")
        elif isinstance(old, str):
            value = self._terms.choice(self._frame.live, value, old)
        place[var.name] = value

    def _integer(self, node: Expr) -> Term:
        if not isinstance(value := self._value(node), str):
            raise GaveUp("an array is used as a value")
        return value

    def _array(self, node: Expr) -> Array:
        if not isinstance(value := self._value(node), Array):
            raise GaveUp("a word is taken apart")
        return value

    def _value(self, node: Expr) -> Value:
        terms = self._terms
        match node:
            case tree.Int(value):
                return word(value)
            case tree.Var(name, _, shared) if shared or name in self._frame.locals:
                return self[name] if shared else self._frame.locals[name]
            case tree.Table(items) | tree.Text(items):
                return Items(list(map(word, items)))
            case tree.Call(function, args):
                return self.call(function, [self._value(each) for each in args])
            case tree.Compare((sign, *signs), (first, *rest)):
                return terms.number(self._chain([sign, *signs], self._integer(first), rest))
            case tree.Logic(operator, (first, *rest), Type.INT):
                left = self._integer(first)
                if not rest:
                    return left
                goes_on = terms.truth(left) if operator == "and" else terms.negated(terms.truth(left))
                with self._only(goes_on):
                    return terms.choice(
                        goes_on, self._integer(tree.Logic(operator, tuple(rest), Type.INT)), left
                    )
            case tree.Choice(test, yes, no, Type.INT):
                chosen = terms.truth(self._integer(test))
                with self._only(chosen):
                    first_way = self._integer(yes)
                with self._only(terms.negated(chosen)):
                    return terms.choice(chosen, first_way, self._integer(no))
            case tree.Op(name, args):
                return self._operation(name, args)
        raise GaveUp(f"the solver isn't taught this `{type(node).__name__.lower()}`")

    def _chain(self, signs: list[str], left: Term, rest: list[Expr]) -> Term:
        right = self._integer(rest[0])
        holds = compared(self._terms, signs[0], left, right)
        with self._only(holds):
            return self._terms.both(holds, self._chain(signs[1:], right, rest[1:])) if signs[1:] else holds

    def _operation(self, name: str, args: Sequence[Expr]) -> Value:
        terms = self._terms
        match name, args:
            case "item", [array, index]:
                return (found := self._array(array)).at(terms, self._place(found, self._integer(index)))
            case "len", [array]:
                return self._array(array).length
            case "copy", [tree.Table() | tree.Text() as literal]:
                return self._value(literal)
            case "list", items:
                return Items([self._integer(item) for item in items])
            case "has", [value, tree.Table(items)]:
                number = self._integer(value)
                return terms.number(terms.either(*(terms.equal(number, word(item)) for item in items)))
            case ("same", [text, tree.Text(one)]):
                return self._among(text, [one])
            case "has_text", [text, tree.Texts(texts)]:
                return self._among(text, texts)
            case "get_int", [data, offset, tree.Int(size), tree.Int(big), tree.Int(signed)] if 1 <= size <= 8:
                return self._get_int(
                    self._array(data), self._integer(offset), size, big=bool(big), signed=bool(signed)
                )
            case "peek", [*_, tree.Int(bits), tree.Int(signed)]:
                return extended(terms, self.raw.pop(0), bits, signed=bool(signed))
            case "poke", [*_, value]:
                self.raw.append(self._integer(value))
            case "say", [text]:
                self.printed.append((self._frame.live, tuple(self._parts(text))))
            case _:
                result, fault = calculated(terms, name, [self._integer(each) for each in args])
                self._faults(fault)
                return result
        return ZERO

    def _place(self, array: Array, index: Term) -> Term:
        terms = self._terms
        place = terms.choice(terms.less(index, ZERO), terms.apply("bvadd", index, array.length), index)
        self._faults(terms.either(terms.less(place, ZERO), terms.negated(terms.less(place, array.length))))
        return place

    def _get_int(self, data: Array, offset: Term, size: int, *, big: bool, signed: bool) -> Term:
        terms, total = self._terms, ZERO
        self._faults(
            terms.either(
                terms.less(offset, ZERO), terms.less(terms.apply("bvsub", data.length, word(size)), offset)
            )
        )
        for at in range(size) if big else reversed(range(size)):
            byte = data.at(terms, terms.apply("bvadd", offset, word(at)))
            total = terms.make("bvor", terms.apply("bvshl", total, word(8)), byte)
        return extended(terms, total, 8 * size, signed=signed)

    def _among(self, text: Expr, texts: Sequence[bytes]) -> Term:
        if not isinstance(value := self._value(text), OneOf):
            raise GaveUp("byte arrays are compared")
        places = (place for place, each in enumerate(value.words) if each in texts)
        return self._terms.number(
            self._terms.either(*(self._terms.equal(value.index, word(at)) for at in places))
        )

    def _parts(self, text: Expr) -> Iterator[Term | bytes]:
        match text:
            case tree.Text(value):
                yield value
            case tree.Op("join", parts):
                yield from (part for each in parts for part in self._parts(each))
            case tree.Op("digits", numbers):
                yield b"\0digits"
                yield from map(self._integer, numbers)
            case tree.Op("to_bytes", (tree.Op("list", items), _)):
                yield b"\0bytes"
                yield from (extended(self._terms, self._integer(item), 8, signed=False) for item in items)
            case _:
                raise GaveUp("it prints an array")
