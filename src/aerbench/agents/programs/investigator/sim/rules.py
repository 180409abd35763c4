"""Conditions and effects. Each gives its own text, with `prefix` before the names of variables."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Point:
    """What one experiment starts from."""

    values: Mapping[str, int]
    plan: str

    def moved(self, changes: Mapping[str, int]) -> "Point":
        return Point({**self.values, **changes}, self.plan)


@dataclass(frozen=True, order=True)
class Bound:
    """Holds where the variable is at `edge` or beyond it, upwards or downwards."""

    name: str
    edge: int
    upwards: bool

    @property
    def outside(self) -> int:
        """The nearest value at which it fails."""
        return self.edge + (-1 if self.upwards else 1)

    def holds(self, value: int) -> bool:
        return value >= self.edge if self.upwards else value <= self.edge

    def text(self, prefix: str, is_flag: bool) -> str:
        if is_flag:
            return f"{'' if self.upwards else 'not '}{prefix}{self.name}"
        return f"{prefix}{self.name} {'>' if self.upwards else '<'} {self.outside}"


@dataclass(frozen=True)
class Condition:
    plan: str = ""
    bounds: tuple[Bound, ...] = ()

    def holds(self, point: Point) -> bool:
        if self.plan and self.plan != point.plan:
            return False
        return all(bound.holds(point.values[bound.name]) for bound in self.bounds)

    def narrowed(self, bound: Bound) -> "Condition":
        return Condition(self.plan, tuple(sorted((*self.bounds, bound))))

    def text(self, prefix: str, flags: frozenset[str], word: str = "plan") -> str:
        atoms = [f"{word} == {json.dumps(self.plan)}"] if self.plan else []
        atoms += [bound.text(prefix, bound.name in flags) for bound in self.bounds]
        return " and ".join(atoms) or "True"


@dataclass(frozen=True)
class Add:
    name: str
    amount: int

    def text(self, prefix: str) -> str:
        return f"{prefix}{self.name} {'+' if self.amount > 0 else '-'}= {abs(self.amount)}"


@dataclass(frozen=True)
class Share:
    name: str
    source: str
    divisor: int
    sign: int

    def amount_at(self, point: Point) -> int:
        return self.sign * (point.values[self.source] // self.divisor)

    def text(self, prefix: str) -> str:
        return f"{prefix}{self.name} {'+' if self.sign > 0 else '-'}= {prefix}{self.source} // {self.divisor}"


@dataclass(frozen=True)
class Set:
    name: str
    value: int

    def text(self, prefix: str) -> str:
        return f"{prefix}{self.name} = {self.value}"


@dataclass(frozen=True)
class Say:
    line: str
    name: str = ""
    """No variable has this name."""

    def text(self, prefix: str) -> str:
        return f"print({json.dumps(self.line)})"


@dataclass(frozen=True)
class Turn:
    """One step of a congruential generator."""

    name: str
    factor: int
    step: int
    modulus: int

    def text(self, prefix: str) -> str:
        return f"{prefix}{self.name} = ({prefix}{self.name} * {self.factor} + {self.step}) % {self.modulus}"


@dataclass(frozen=True)
class Clamp:
    name: str
    values: range

    def text(self, prefix: str) -> str:
        return f"{prefix}{self.name} = clamp({prefix}{self.name}, {self.values[0]}, {self.values[-1]})"


@dataclass(frozen=True)
class Copy:
    name: str
    source: str
    added: int

    def text(self, prefix: str) -> str:
        return f"{prefix}{self.name} = {prefix}{self.source}" + (f" + {self.added}" if self.added else "")


@dataclass(frozen=True)
class Written:
    """Any other: an expression for a variable, or with no name a statement. `{0}` stands for the prefix."""

    name: str
    code: str

    def text(self, prefix: str) -> str:
        return f"{prefix}{self.name} = " * bool(self.name) + self.code.replace("{0}", prefix)


Effect = Add | Share | Set | Say | Turn | Clamp | Copy | Written


@dataclass(frozen=True)
class Law:
    """One effect and when it happens. The laws that share a condition make a rule."""

    condition: Condition
    effect: Effect
    evidence: tuple[int, ...] = field(default=(), compare=False)


@dataclass(frozen=True)
class Rule:
    condition: Condition
    effects: tuple[Effect, ...]
    evidence: tuple[int, ...] = field(default=(), compare=False)
