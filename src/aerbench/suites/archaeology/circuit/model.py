"""A circuit, and the place in a family where it is plugged in."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from aerbench.blueprint import Field, Rule

FIRST_LEVEL = 3
STEPS = 12
"""The longest run on which one of its rules is tested."""

Cue = str | int


@dataclass(frozen=True)
class Site:
    command: str
    variable: str
    """Holds the step's cue by the time that the circuit's rules run, after the family's own."""
    cues: tuple[Cue, ...]
    labels: tuple[str, ...]
    """Six, for the gauges. In lower case each is a name that the family doesn't use."""


@dataclass(frozen=True)
class Circuit:
    site: Site
    fields: tuple[Field, ...]
    """Not yet placed in a file. Those that `ends` lacks are sealed."""
    ends: Mapping[str, tuple[int, int]]
    rules: tuple[Rule, ...]
    seed: str = field(repr=False)
    """Of the plays that tell it from each of its near misses."""


@dataclass(frozen=True)
class Circuitry:
    """All of a program's circuits: none below the first level, and from there one for each step of scale."""

    circuits: tuple[Circuit, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.circuits)

    @property
    def rules(self) -> tuple[Rule, ...]:
        """They come last in the program."""
        return tuple(rule for circuit in self.circuits for rule in circuit.rules)

    @property
    def ends(self) -> dict[str, tuple[int, int]]:
        return {name: ends for circuit in self.circuits for name, ends in circuit.ends.items()}

    @property
    def ranges(self) -> dict[str, range]:
        return {name: range(low, high + 1) for name, (low, high) in self.ends.items()}

    @property
    def stored(self) -> tuple[Field, ...]:
        """For the family to lay out among its own."""
        return tuple(field for each in self.circuits for field in each.fields if field.name in each.ends)

    @property
    def sealed(self) -> tuple[Field, ...]:
        return tuple(field for each in self.circuits for field in each.fields if field.name not in each.ends)


NO_CIRCUITS = Circuitry()


@dataclass(frozen=True)
class Play:
    values: Mapping[str, int]
    """Of the stored variables, as the run begins."""
    cues: tuple[Cue, ...]
