"""Which fields and inputs a rule may read and write, through the functions that it calls."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from aerbench.blueprint import tree
from aerbench.blueprint.tree import Expr, Function

_CHANGED_ARGUMENT = {"append": 0, "extend": 0, "grow": 0, "pop": 0, "put_int": 0, "refill": 0, "splice": 1}
_ALSO_READ = ("grow", "pop")

_Place = tuple[str, str]
"""A function and one of its variables. A field or an input has no function."""


@dataclass(frozen=True)
class Effects:
    reads: frozenset[str]
    writes: frozenset[str]
    calls: frozenset[str]
    """The functions that it reaches, as the tree names them."""
    prints: bool

    def __or__(self, other: "Effects") -> "Effects":
        return Effects(
            self.reads | other.reads,
            self.writes | other.writes,
            self.calls | other.calls,
            self.prints or other.prints,
        )


def effects_of(start: Function, functions: Mapping[str, Function]) -> Effects:
    survey = _Survey(functions)
    survey.reached[start.name] = start
    queue = [start]
    for function in queue:
        for node in tree.walk(function.body):
            survey.note(function.name, node)
            if isinstance(node, tree.Call) and node.function not in survey.reached:
                survey.reached[node.function] = functions[node.function]
                queue.append(functions[node.function])
    written = survey.assigned | survey.changed_through_aliases()
    return Effects(_named(+survey.reads), _named(written), frozenset(survey.reached), survey.prints)


def _named(variables: Iterable[str]) -> frozenset[str]:
    return frozenset(name.removeprefix("g_") for name in variables)


class _Survey:
    def __init__(self, functions: Mapping[str, Function]) -> None:
        self.functions = functions
        self.reached: dict[str, Function] = {}
        self.reads: Counter[str] = Counter()
        """Mentions, less those that only name what is written."""
        self.prints = False
        self.assigned: set[str] = set()
        self.changed: set[_Place] = set()
        self.aliases: dict[_Place, set[_Place]] = defaultdict(set)

    def note(self, function: str, node: tree.Node) -> None:
        match node:
            case tree.Var(name, shared=True):
                self.reads[name] += 1
            case tree.Assign(target, value):
                self._assign(target)
                self.aliases[_place(function, target)] |= _sources(function, value)
            case tree.Each(item, _, index):
                self._assign(item)
                self._assign(index)
            case tree.SetItem(_, array):
                self._change(function, array, read=False)
            case tree.Op(name, args) if name in _CHANGED_ARGUMENT:
                self._change(function, args[_CHANGED_ARGUMENT[name]], read=name in _ALSO_READ)
            case tree.Op("say"):
                self.prints = True
            case tree.Call(callee, args):
                for parameter, value in zip(self.functions[callee].parameters, args, strict=True):
                    self.aliases[callee, parameter.name] |= _sources(function, value)
            case tree.Return(result) if result:
                self.aliases[function, "return"] |= _sources(function, result)

    def _assign(self, var: tree.Var | None) -> None:
        if var and var.shared:
            self.assigned.add(var.name)
            self.reads[var.name] -= 1

    def _change(self, function: str, array: Expr, *, read: bool) -> None:
        self.changed |= _sources(function, array)
        if isinstance(array, tree.Var) and array.shared and not read:
            self.reads[array.name] -= 1

    def changed_through_aliases(self) -> set[str]:
        queue = list(self.changed)
        for place in queue:
            fresh = self.aliases[place] - self.changed
            self.changed |= fresh
            queue += fresh
        return {name for function, name in queue if not function}


def _place(function: str, var: tree.Var) -> _Place:
    return "" if var.shared else function, var.name


def _sources(function: str, value: Expr) -> set[_Place]:
    """The variables whose very array `value` may be."""
    match value:
        case tree.Var() if value.type is not tree.Type.INT:
            return {_place(function, value)}
        case tree.Call(callee):
            return {(callee, "return")}
        case tree.Choice(_, yes, no):
            return _sources(function, yes) | _sources(function, no)
        case tree.Logic(_, operands):
            return {place for each in operands for place in _sources(function, each)}
    return set()
