"""The machine's variables and opcodes, before they are given a file format."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import yaml

from aerbench.blueprint import Rule
from aerbench.suites.archaeology.vm.encoding import BASE_ENCODING, Encoding

COMMAND = "step"
FLAGS = ("zero", "negative", "carry")


@dataclass(frozen=True)
class Variable:
    name: str
    width: int
    """In bits. Every pattern of them is a value, so no state file can make a rule fault."""
    count: int | None = None
    shown_as: str | None = None
    about: str = ""


@dataclass(frozen=True)
class Opcode:
    """Its texts are templates, which base.yaml explains."""

    name: str
    number: int = 0
    guard: str = ""
    do: str = "put({d}, {result})"
    result: str = ""
    flags: tuple[str, ...] = ()
    constant: int | None = None
    swapped: bool = False
    """Whether the instruction's two register numbers trade places."""
    inverts_carry: bool = False

    def rule(self, stops: Mapping[str, int]) -> Rule:
        first, second = "ba" if self.swapped else "ab"
        values = {**stops, "d": first, "s": second, "k": self.constant}
        result = self.result.format_map(values)
        for flag in self.flags:
            result = f"set_{'no_' * (flag == 'carry' and self.inverts_carry)}{flag}({result})"
        when = f"op == {self.number}" + (self.guard and f" and {self.guard.format_map(values)}")
        return Rule(f"op_{self.name}", COMMAND, when, self.do.format_map({**values, "result": result}))


@dataclass(frozen=True)
class Design:
    variables: tuple[Variable, ...]
    opcodes: tuple[Opcode, ...]
    stops: Mapping[str, int]
    """The status that each cause of stopping leaves."""
    encoding: Encoding = BASE_ENCODING
    relative_jumps: bool = False

    @property
    def flags(self) -> tuple[str, ...]:
        return tuple(flag for flag in FLAGS if any(flag == variable.name for variable in self.variables))

    @property
    def ranges(self) -> dict[str, range]:
        return {variable.name: range(2**variable.width) for variable in self.variables}


@cache
def base_design(level: int) -> Design:
    base = yaml.load(files(__package__).joinpath("base.yaml").read_bytes(), yaml.CSafeLoader)
    variables = [Variable(**entry) for entry in base["variables"] if entry.pop("level") <= level]
    names = {variable.name for variable in variables}
    opcodes = [
        Opcode(**entry | {"number": number, "flags": tuple(f for f in entry.get("flags", ()) if f in names)})
        for number, entry in enumerate(base["opcodes"], 1)
        if entry.pop("level") <= level
    ]
    return Design(tuple(variables), tuple(opcodes), base["stops"])
