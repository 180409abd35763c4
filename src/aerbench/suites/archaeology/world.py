"""One version of a program: its blueprint, and what the generator knows beyond that."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from aerbench.blueprint import Blueprint, Field, Rule
from aerbench.suites.archaeology.circuit.model import NO_CIRCUITS, Circuitry

FULL_LEVEL = 2
"""From this level a family has its whole program. Higher ones add a circuit."""
MOST_CODES = 16
"""A variable with no more values than this is a code, and not an amount."""

Domain = tuple[str, ...] | int
"""What an input may be: one of these words, or any bytes up to this many."""


@dataclass(frozen=True)
class Mutation:
    kind: str
    subject: str
    change: str


@dataclass(frozen=True)
class World:
    blueprint: Blueprint
    blank: bytes
    """A file before any field is written over it."""
    header: int
    """How many leading bytes identify the format."""
    ends: Mapping[str, tuple[int, int]]
    """The least and the greatest value that each stored variable, or each of its items, takes in play."""
    inputs: Mapping[str, Mapping[str, Domain]]
    """For each command that has rules."""
    max_steps: int = 1
    """The most steps in one run, which is as long as sealed state lives."""
    mutations: tuple[Mutation, ...] = ()
    details: str = ""
    """What else the family needs to make its tests, in a form of its own."""
    circuitry: Circuitry = NO_CIRCUITS

    @property
    def own_rules(self) -> tuple[Rule, ...]:
        """Those that come before the circuits'."""
        return self.blueprint.rules[: len(self.blueprint.rules) - len(self.circuitry.rules)]

    def values(self, name: str) -> range:
        low, high = self.ends[name]
        return range(low, high + 1)

    def words(self, command: str, name: str) -> tuple[str, ...]:
        domain = self.inputs[command][name]
        return domain if isinstance(domain, tuple) else ()

    @property
    def variables(self) -> list[Field]:
        """The stored fields that hold state."""
        return [field for field in self.blueprint.fields if field.name in self.ends]

    @property
    def checksum(self) -> Field | None:
        return next((field for field in self.blueprint.fields if field.role == "checksum"), None)

    @property
    def content_mask(self) -> int:
        """Every bit of a file but the checksum's."""
        return ~(self.checksum.mask if self.checksum else 0)


def with_circuitry(world: World, circuitry: Circuitry) -> World:
    """The world has laid out the circuits' stored fields among its own. This adds the rest."""
    own = world.blueprint
    new = [Mutation("new rule", rule.name, f"{rule.when}: {rule.do}") for rule in circuitry.rules]
    new += [Mutation("hidden state", field.name, f"sealed, from {field.start}") for field in circuitry.sealed]
    return replace(
        world,
        blueprint=replace(own, fields=own.fields + circuitry.sealed, rules=own.rules + circuitry.rules),
        ends={**world.ends, **circuitry.ends},
        mutations=world.mutations and (*world.mutations, *new),
        circuitry=circuitry,
    )


def ends_of(ranges: Mapping[str, range]) -> dict[str, tuple[int, int]]:
    return {name: (values[0], values[-1]) for name, values in ranges.items()}


def is_flag(values: range) -> bool:
    return values == range(2)


def interior(values: range) -> range:
    """A variable that a rule changes starts here, a fifth of its range from either end, which no one effect crosses."""
    margin = len(values) // 5 if len(values) > MOST_CODES else 0
    return values[margin : len(values) - margin]
