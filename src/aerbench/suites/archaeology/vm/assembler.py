"""Assembles the sample programs for one version of the machine."""

import re
from collections.abc import Mapping
from importlib.resources import files

from aerbench.suites.archaeology.vm.encoding import Encoding, opcode_numbers
from aerbench.suites.archaeology.vm.secret import INVERTED, RELATIVE, SWAPPED
from aerbench.suites.archaeology.world import World

_LEVELS = {"fibonacci": 0, "gcd": 1, "greeting": 2, "sort": 2}
"""The samples use no opcode with a constant, and read only the flags that `cmp` has just set."""
_LINE = re.compile(r"^(?:(\w+):)? +(\w+)(.*)$", re.MULTILINE)
_OPPOSITES = {"jc": "jnc", "jnc": "jc"}


def listings(level: int) -> dict[str, str]:
    folder = files(__package__) / "samples"
    return {name: (folder / f"{name}.s").read_text() for name, least in _LEVELS.items() if least <= level}


class Assembler:
    def __init__(self, world: World) -> None:
        rules = world.blueprint.rules
        self._encoding = Encoding.of(world.blueprint)
        self._numbers = {rules[index].name: op for index, op in opcode_numbers(world.own_rules).items()}
        self._changes = {(mutation.kind, mutation.subject) for mutation in world.mutations}

    def assemble(self, listing: str) -> bytes:
        lines = _LINE.findall(listing)
        labels = {label: place for place, (label, _, _) in enumerate(lines) if label}
        return b"".join(
            self._instruction(name, re.findall(r"\w+", operands), labels, place)
            for place, (_, name, operands) in enumerate(lines)
        )

    def _instruction(self, name: str, operands: list[str], labels: Mapping[str, int], place: int) -> bytes:
        registers, imm = [], 0
        for operand in operands:
            if operand in labels:
                imm = labels[operand] - (place + 1) * ((RELATIVE, "jump") in self._changes)
            elif operand.isdigit():
                imm = int(operand)
            else:
                registers.append(int(operand.removeprefix("r")))
        a, b = [*registers, 0, 0][:2]
        if (SWAPPED, name) in self._changes:
            a, b = b, a
        if (INVERTED, "cmp") in self._changes:
            name = _OPPOSITES.get(name, name)
        return self._encoding.instruction(self._numbers[f"op_{name}"], a, b, imm & 0xFFFF)
