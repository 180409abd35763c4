"""A run whose file and inputs are unknown, and what can be asked about it."""

from collections import ChainMap
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from aerbench.blueprint.model import Step
from aerbench.blueprint.program import Program
from aerbench.blueprint.proofs.execution import Execution, Printed
from aerbench.blueprint.proofs.terms import FALSE, TRUE, ZERO, GaveUp, Term, Terms, word
from aerbench.blueprint.proofs.values import AnyBytes, Items, OneOf, Value
from aerbench.blueprint.tree import Function


@dataclass(frozen=True)
class Scope:
    """The runs that there are."""

    inputs: Mapping[str, Mapping[str, tuple[str, ...] | int]]
    """By command: the words that each input may be, or the most bytes that it may have."""
    max_steps: int
    ends: Mapping[str, tuple[int, int]]
    """The usual values of stored variables. A witness keeps within them where it can, and a proof ignores them."""


@dataclass(frozen=True)
class Witness:
    values: Mapping[str, int | list[int]]
    """Of the stored variables that matter."""
    steps: tuple[Step, ...]


class Situation:
    def __init__(self, terms: Terms, program: Program, scope: Scope, free: frozenset[str]) -> None:
        """The `free` fields start with any 64 bits, and the others as a run finds them."""
        self._terms = terms
        self._program = program
        self._scope = scope
        self._free = free
        self._first: dict[str, Value] = {}
        self._choices: list[Term] = []
        """The unknown command of each step. It is empty for one step of a known command."""
        self._inputs: dict[tuple[int, str], dict[str, OneOf | AnyBytes]] = {}
        self._valid: list[Term] = []

    def begin(self, functions: Sequence[Function] = ()) -> Execution:
        patched = ChainMap({function.name: function for function in functions}, self._program.functions)
        return Execution(self._terms, patched, self._first_value)

    def next_step(self) -> list[tuple[str, Term]]:
        """Each command, and when it is the one that the step runs."""
        commands = list(self._program.commands)
        choice = self._terms.unknown(f"command{len(self._choices)}") if commands[1:] else ZERO
        self._choices.append(choice)
        self._valid.append(self._terms.within(choice, 0, len(commands) - 1))
        return [(command, self._terms.equal(choice, word(place))) for place, command in enumerate(commands)]

    def step(
        self, execution: Execution, command: str, rules: Sequence[int], when: Term = TRUE
    ) -> dict[int, Term]:
        """Runs these rules, and says when each fires."""
        key = (max(len(self._choices) - 1, 0), command)
        if key not in self._inputs:
            domains = self._scope.inputs[command].items()
            self._inputs[key] = {
                name: self._input(f"{name}.{len(self._inputs)}", domain) for name, domain in domains
            }
        execution.shared.update({f"g_{name}": value for name, value in self._inputs[key].items()})
        entries = self._program.unit.rules
        return {i: self._terms.truth(execution.call(entries[i].function.name, when=when)) for i in rules}

    def _input(self, name: str, domain: tuple[str, ...] | int) -> OneOf | AnyBytes:
        number = self._terms.unknown(f"input.{name}")
        if isinstance(domain, int):
            self._valid.append(self._terms.within(number, 0, domain))
            return AnyBytes(name, number)
        self._valid.append(self._terms.within(number, 0, len(domain) - 1))
        return OneOf(number, tuple(each.encode() for each in domain))

    def _first_value(self, variable: str) -> Value:
        name = variable.removeprefix("g_")
        if name not in self._first:
            if name not in self._program.fields:
                raise GaveUp(f"the input `{name}` belongs to another command")
            field = self._program.fields[name]
            items = [self._terms.unknown(f"first.{name}.{at}") for at in range(field.count or 1)]
            if name not in self._free:
                items = self._loaded(name, items) if field.offsets else [word(field.start)] * len(items)
            self._first[name] = Items(items) if field.count else items[0]
        return self._first[name]

    def _loaded(self, name: str, raw: list[Term]) -> list[Term]:
        execution = self.begin()
        execution.raw = list(raw)
        if self._program.fields[name].count:
            execution.shared[f"g_{name}"] = Items([ZERO] * len(raw))
        execution.call(f"load_{name}", [ZERO])
        return _items(execution[f"g_{name}"])

    def unstorable(self, execution: Execution, name: str) -> Term:
        """When the variable is left with a value that wouldn't come back from a file."""
        execution.call(f"store_{name}", [ZERO])
        pairs = zip(_items(execution[f"g_{name}"]), self._loaded(name, execution.raw), strict=True)
        lost = self._terms.either(*(self._terms.differ(*pair) for pair in pairs))
        return self._terms.both(lost, self._terms.negated(execution.fault), *self._valid)

    def difference(self, one: Execution, other: Execution, unseen: Collection[str]) -> Term:
        """When the first doesn't fault, and the other does, or prints other lines or differs in a seen field."""
        terms = self._terms
        differences = [other.fault, self._printed_apart(one.printed, other.printed)]
        for variable in sorted(one.shared.keys() | other.shared.keys()):
            name = variable.removeprefix("g_")
            if name in self._program.fields and name not in unseen:
                pairs = zip(_items(one[variable]), _items(other[variable]), strict=True)
                differences += [terms.differ(*pair) for pair in pairs]
        return terms.both(terms.either(*differences), terms.negated(one.fault), *self._valid)

    def _printed_apart(self, ones: list[Printed], others: list[Printed]) -> Term:
        """Lines are compared in the order printed: the first that each prints, then the second, and so on."""
        terms = self._terms
        while ones and others and ones[0] == others[0]:
            ones, others = ones[1:], others[1:]
        while ones and others and ones[-1] == others[-1]:
            ones, others = ones[:-1], others[:-1]
        (count, places), (other_count, other_places) = self._places(ones), self._places(others)
        clashes = [
            terms.both(live, other_live, terms.equal(place, other_place), self._lines_apart(line, other_line))
            for (live, line), place in zip(ones, places, strict=True)
            for (other_live, other_line), other_place in zip(others, other_places, strict=True)
        ]
        return terms.either(terms.differ(count, other_count), *clashes)

    def _places(self, lines: list[Printed]) -> tuple[Term, list[Term]]:
        count, places = ZERO, []
        for live, _ in lines:
            places.append(count)
            count = self._terms.apply("bvadd", count, self._terms.number(live))
        return count, places

    def _lines_apart(self, one: Sequence[Term | bytes], other: Sequence[Term | bytes]) -> Term:
        if len(one) != len(other):
            return TRUE
        return self._terms.either(
            *(
                self._terms.differ(a, b)
                if isinstance(a, str) and isinstance(b, str)
                else FALSE
                if a == b
                else TRUE
                for a, b in zip(one, other, strict=True)
            )
        )

    def stored_in(self, claim: Term) -> list[str]:
        """The fields that are loaded from the file, and that the claim stands on."""
        return [name for name in self._fields_in([claim]) if name not in self._free]

    def free_in(self, execution: Execution) -> set[str]:
        """The free fields that bear on anything that it did, or that it may leave as they were."""
        results = [execution.fault]
        results += [
            part for live, line in execution.printed for part in (live, *line) if isinstance(part, str)
        ]
        for name in self._program.fields:
            results += _items(execution[f"g_{name}"])
        return set(self._fields_in(results)) & self._free

    def _fields_in(self, terms: Sequence[Term]) -> list[str]:
        return sorted({term.split(".")[1] for term in self._terms.needs(terms) if term.startswith("first.")})

    def witnesses(self, claim: Term, quiet: Term) -> Iterator[Witness]:
        """Runs in which the claim holds: first with usual values and `quiet` true, then with less."""
        terms = self._terms
        firsts = {name: _items(self._first[name]) for name in self.stored_in(terms.both(claim, quiet))}
        ends = self._scope.ends
        usual = terms.both(
            *(terms.within(item, *ends[name]) for name in firsts if name in ends for item in firsts[name])
        )
        inputs = [
            term for each in self._inputs.values() for value in each.values() for term in _parts_of(value)
        ]
        wanted = [*(item for items in firsts.values() for item in items), *self._choices, *inputs]
        for wish in dict.fromkeys([terms.both(usual, quiet), usual, quiet, TRUE]):
            with suppress(GaveUp):
                if (found := terms.solve(terms.both(claim, wish), wanted)) is not None:
                    yield self._witness(firsts, iter(found))

    def _witness(self, firsts: Mapping[str, list[Term]], numbers: Iterator[int]) -> Witness:
        values = {
            name: list(islice(numbers, len(items))) if self._program.fields[name].count else next(numbers)
            for name, items in firsts.items()
        }
        commands = [list(self._program.commands)[next(numbers)] for _ in self._choices]
        steps = []
        for (number, command), inputs in self._inputs.items():
            given = {name: _text_of(v, *islice(numbers, len(_parts_of(v)))) for name, v in inputs.items()}
            if not commands or commands[number] == command:
                steps.append(Step(command, given))
        return Witness(values, tuple(steps))


def _items(value: Value) -> list[Term]:
    return value.items if isinstance(value, Items) else [str(value)]


def _parts_of(value: OneOf | AnyBytes) -> list[Term]:
    return [value.index] if isinstance(value, OneOf) else [value.length, *value.reads, *value.reads.values()]


def _text_of(value: OneOf | AnyBytes, first: int, *rest: int) -> str | bytes:
    """From the numbers that the solver gives its parts."""
    if isinstance(value, OneOf):
        return value.words[first].decode()
    found = dict(zip(rest[: len(value.reads)], rest[len(value.reads) :], strict=True))
    return bytes(found.get(place, 0) for place in range(first))
